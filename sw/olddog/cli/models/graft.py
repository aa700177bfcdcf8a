"""`olddog graft`"""

import argparse
from pathlib import Path

from olddog_hw.language.settings import Settings
from olddog_implants.errors import OlddogError
from olddog_sim.onnx_core import require_onnx

from ..options.socket import add_implant_options, load_mounts

_GRAPH = "model.onnx"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="?",
        metavar="MODEL",
        help=f"an .onnx file, a folder with {_GRAPH}, or a Llama model's Hugging Face name or "
        "folder; a graft that it already has is replaced",
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE.onnx")
    add_implant_options(parser)
    parser.add_argument(
        "--tokenizer",
        type=Path,
        metavar="PATH",
        help="a tokenizer.json or its folder (default: beside the model, or one folder up)",
    )
    parser.add_argument("--microcode", action="store_true", help="read microcode lines too")
    parser.add_argument(
        "--cell", action="store_true", help="write only the recurrent cell, which needs no MODEL"
    )


def run(options: argparse.Namespace) -> int:
    output = options.output
    if output.suffix.lower() != ".onnx":
        raise OlddogError(f"{output}: the output's name must end in .onnx")
    if not options.implant:
        raise OlddogError("name an implant with -i")
    if not options.model and not (options.cell and options.tokenizer):
        raise OlddogError("name a MODEL, or give --cell and --tokenizer")
    settings = Settings(microcode=options.microcode, ascii=options.ascii, limit=options.limit)
    require_onnx("graft")
    from olddog.onnx_export.cell import Cell, cell_model
    from olddog.onnx_export.files import read_model, weight_files, write_model
    from olddog.onnx_export.graft import check_host, graft, is_grafted
    from olddog.onnx_export.token_trie import TOKENIZER, read_tokens

    mounts = load_mounts(options)
    source = _graph_file(options.model) if options.model else None
    host = None if source is None or options.cell else read_model(source)
    if source and source.resolve() == output.resolve() and not (host and is_grafted(host)):
        raise OlddogError(f"{output} is the model itself; choose another name")
    if source and host:
        check_host(host, str(source))
    tokenizer = _tokenizer_file(options.tokenizer, source, TOKENIZER)
    tokens = read_tokens(tokenizer)
    cell = Cell(mounts, settings, tokens, str(tokenizer))
    if source and host:
        graft(host, cell, str(source))
        write_model(host, output, {**weight_files(host, source), TOKENIZER: tokenizer})
    else:
        write_model(cell_model(cell), output, {})
    names = ", ".join(mount.implant.name for mount in mounts)
    print(f"{output}: {names}; {len(tokens):,} tokens from {tokenizer}; state {cell.state_size:,}")
    return 0


def _graph_file(name: str) -> Path:
    path = Path(name).expanduser()
    if path.is_file() or path.suffix.lower() == ".onnx":
        return path
    for graph in (path / _GRAPH, path / "onnx" / _GRAPH):
        if graph.is_file():
            return graph
    if path.is_dir() and not (path / "config.json").is_file():
        raise OlddogError(f"{name} holds neither {_GRAPH} nor config.json; name the .onnx file")
    from olddog.llm import converted_model

    return converted_model(name) / _GRAPH


def _tokenizer_file(given: Path | None, graph: Path | None, name: str) -> Path:
    if given:
        file = given / name if given.is_dir() else given
        if not file.is_file():
            raise OlddogError(f"--tokenizer: there is no file {file}")
        return file
    for folder in graph.absolute().parents[:2] if graph else ():
        if (folder / name).is_file():
            return folder / name
    raise OlddogError(f"there is no {name} beside {graph}; name one with --tokenizer")
