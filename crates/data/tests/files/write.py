"""Writes the files in this folder with the programs that people use.

Run it here, with numpy, openpyxl, pandas, polars, pyarrow and xlsxwriter installed.
Files named clean* hold the table in clean.csv.
"""

import datetime as dt
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

clean = pd.DataFrame(
    {
        "a": [1.5, -0.25, 4, 7],
        "soil": ["sand", "clay", "sand", "clay"],
        "y": [2, 3.5, 1, 0],
    }
)
clean.to_csv("clean.csv", index=False)
clean.to_csv("clean.csv.gz")
rows = [list(clean.columns), *clean.values.tolist()]

# Parquet
clean.set_axis([9, 4, 7, 1]).astype({"soil": "category"}).to_parquet("clean_index.parquet")
clean.set_axis(pd.Index([9, 4, 7, 1], name="plot")).to_parquet("clean_named_index.parquet")
pl.DataFrame(clean.to_dict("list")).write_parquet("clean_polars.parquet", compression="zstd")
pq.write_table(
    pa.table(clean.to_dict("list")),
    "clean_codecs.parquet",
    compression={"a": "gzip", "soil": "brotli", "y": "lz4"},
    row_group_size=3,
    data_page_version="2.0",
    write_page_checksum=True,
    store_schema=False,
)
cents = [Decimal("0.10"), Decimal("-1234.56"), None, Decimal(7)]
days = [dt.datetime(2024, 1, 31), dt.datetime(1969, 12, 31, 9, 30)] * 2
types = {
    "flag": [True, False, None, True],
    "i8": pa.array([-128, 127, None, 0], pa.int8()),
    "u32": pa.array([2**32 - 1, 1, None, 0], pa.uint32()),
    "u64": pa.array([2**64 - 1, 1, None, 0], pa.uint64()),
    "f16": pa.array(np.array([0.5, -2, np.nan, 0], np.float16)),
    "f32": pa.array([0.25, -2, None, 0], pa.float32()),
    "short_decimal": pa.array(cents, pa.decimal128(6, 2)),
    "long_decimal": pa.array(cents, pa.decimal256(50, 2)),
    "digits": ["1.5", "2", None, "3"],
    "code": [2**60, 2**60 + 1] * 2,
    "day": [day.date() for day in days],
    "moment": pa.array(days, pa.timestamp("ns")),
    "nothing": pa.nulls(4),
    "list": [[1], [2, 3], [], None],
    "record": [{"u": 1, "v": 2}] * 4,
    "y": [1, 2, 3, 4],
}
pq.write_table(
    pa.table(types),
    "types.parquet",
    store_decimal_as_integer=True,
    store_schema=False,
    write_statistics=False,
)


# Excel
def workbook(name, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in cells:
            sheet.append(row)
    book.save(name)


clean.to_excel("clean_offset.xlsx", startrow=2, startcol=3, engine="xlsxwriter")
typed_in = [["Trial", 7], [], rows[0], ["1,5", " sand ", 2], [], *rows[2:]]
workbook("clean_sheets.xlsx", ["Old"], About=[["Notes"]], Empty=[], Old=rows, Data=typed_in)
workbook(
    "sheets.xlsx",
    North=rows,
    South=[["a", "y"], [1, 10], [2, 20]],
    Cells=[
        ["flag", "day", "time", "gap", "ratio", "sum", "z"],
        [True, days[0], dt.time(9, 30), "#N/A", 1, 1, 1],
        [False, days[1], dt.time(17), 1, "#DIV/0!", 2, 2],
        [True, days[0], dt.time(9, 30), None, 3, "=F2+F3", 3],
        [False, days[1], dt.time(17), 2, 4, 4, 4],
    ],
    Stray=[["a", "w"], [1, 2], [3, 4, None, "check"], [5, 6]],
)
workbook("column.xlsx", Data=[[], ["z"], [0.5], [], [], [-2]])

# NumPy
x = np.array([[1, 0], [2, 5], [3, 100]])
y = np.array([7, 8, 9])
np.save("big_endian.npy", np.c_[x, y].astype(">f8"))
np.save("fortran.npy", np.asfortranarray(np.c_[x, y].astype("f2")))
np.savez("plain.npz", X=x.astype("u1"), y=y.astype("f4"), beta=np.ones(3))
np.savez_compressed("compressed.npz", y=y[:, None], X=np.asfortranarray(x.astype(">i2")))
np.savez("unnamed.npz", x, y)
np.savez("uneven.npz", X=x, y=y[:2])
np.save("complex.npy", np.c_[x, y] * 1j)
np.save("cube.npy", np.zeros((1, 2, 3)))
