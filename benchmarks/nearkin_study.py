"""The study cases' grid through `nearkin.study`. Prints each setting's F1 as JSON.

python -m benchmarks.nearkin_study STUDY.json
"""

import json
import sys
from pathlib import Path

import nearkin

if __name__ == "__main__":
    table = nearkin.study(progress=False, **json.loads(Path(sys.argv[1]).read_bytes())).tuning
    print(json.dumps({" ".join(map(str, row[:4])): row[4] for row in table.to_numpy()}))
