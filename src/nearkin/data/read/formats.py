"""Which format a file has, or what it is if it cannot be read."""

import re
from itertools import islice

from nearkin.common.errors import InputError
from nearkin.data.read.streams import DataFile

_BY_SUFFIX = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".ods"), "excel"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json_lines"),
    ".arff": "arff",
    ".dta": "stata",
    ".feather": "feather",
    ".npz": "numpy",
    ".parquet": "parquet",
}
_MARK = rb"(\xef\xbb\xbf)?"
_BY_FIRST_BYTES = {
    rb"\x93NUMPY": "numpy",
    rb"PAR1\x15": "parquet",
    rb"ARROW1\0": "feather",
    rb"<stata_dta>": "stata",
    rb"\xd0\xcf\x11\xe0|PK\x03\x04": "excel",
    rb"(?i)%%MatrixMarket": "matrix_market",
    rb"(?i)" + _MARK + rb"(\s|%.*\n)*@relation": "arff",
    _MARK + rb'\{\s*".*\}\s*\n\{': "json_lines",
    # After any comments and bare labels, a line of a label and index:value pairs, perhaps cut off.
    _MARK + rb"(#.*\n|[-+\d. \r]*\n)*[+-]?[\w.]+(,\d+)*( +qid:\d+)?([ \t]+\d+:[-+.\deE]+)+"
    rb"[ \t\r]*(#|\n|\S*\Z)": "libsvm",
}
_NOT_READ = {
    "JSON": ".json",
    "XML": ".xml",
    "a web page": ".html .htm",
    "a document": ".pdf .doc .docx .odt .rtf .ppt .pptx",
    "a Python pickle": ".pkl .pickle .joblib",
    "HDF5": ".h5 .hdf5 .h5ad",
    "NetCDF": ".nc",
    "a MATLAB file": ".mat",
    "an SPSS file": ".sav .zsav .por",
    "a SAS file": ".sas7bdat .xpt",
    "an R file": ".rds .rda .rdata",
    "a database": ".sqlite .sqlite3 .duckdb .mdb .accdb .dbf",
    "an Apple Numbers file": ".numbers",
    "an archive": ".tar .tgz .7z .rar .zst .lz4",
}
_FILES_JUDGED = 200
_MARKUP = _MARK + rb"\s*<(\?xml|!doctype|html|table)\b"


def _folder_format(folder: DataFile) -> str:
    """Parquet may be partitioned into sub-folders, beside markers such as _SUCCESS."""
    files = (DataFile(path, str(path)) for path in folder.path.rglob("*") if path.is_file())
    is_parquet = any(file.first_bytes(5) == b"PAR1\x15" for file in islice(files, _FILES_JUDGED))
    return "parquet" if is_parquet else "folder"


def find_format(file: DataFile) -> str:
    if file.path.is_dir():
        return _folder_format(file)
    if file.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[file.suffix]
    start = file.first_bytes(2**16)
    start = start[: start.rfind(b"\n") + 1] or start
    signs = _BY_FIRST_BYTES.items()
    found = next((kind for sign, kind in signs if re.match(sign, start)), "delimited")
    for what, suffixes in _NOT_READ.items():
        if file.suffix in suffixes.split() and found != "json_lines":
            remedy = "Unpack it" if what == "an archive" else "Save the table as CSV or Parquet"
            raise InputError(f"{file} is {what}, and {file.suffix} files are not read. {remedy}.")
    if found == "delimited" and re.match(_MARKUP, start, re.IGNORECASE):
        raise InputError(f"{file} holds a web page or XML. Save the table as CSV or .xlsx.")
    return found
