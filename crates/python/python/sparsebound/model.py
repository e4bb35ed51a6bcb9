"""A fitted model, as the command saves it."""

from collections.abc import Sequence
from typing import Any

from . import _data, _native
from .results import Path

__all__ = ["Model"]


class Model:
    """A linear model with the recipe for its columns: the file of ``--save`` and ``predict``.

    It needs no scikit-learn, and opens in every later release. Columns are found by name, in any
    order. Those of an array are named ``x1``, ``x2``, ..., as the command names a NumPy file's.

    >>> model = Model('''{"format": 1, "response": "y", "origin": "", "intercept": 1.0,
    ...     "coefficients": [2.0], "encoding": {"inputs": [{"name": "x2"}],
    ...     "columns": [{"name": "x2", "parts": [{"input": 0}]}]}}''')
    >>> model.predict([[0, 10], [0, 20]])
    array([21., 41.])
    """

    def __init__(self, json: str | bytes) -> None:
        self._model = _native.Model(json.encode() if isinstance(json, str) else json)

    @classmethod
    def _around(cls, native: _native.Model) -> "Model":
        model = cls.__new__(cls)
        model._model = native
        return model

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Read a model that `save` or the command wrote."""
        with open(path, "rb") as file:
            return cls(file.read())

    def save(self, path: Path) -> None:
        """Write the model as JSON, whole or not at all."""
        _native.write_file(path, self.to_json(), "JSON")

    def to_json(self) -> str:
        """Return the text of the model's file."""
        return self._model.to_json()

    @property
    def intercept(self) -> float:
        """The prediction where every column is zero."""
        return self._model.intercept()

    @property
    def coefficients(self) -> dict[str, float]:
        """The coefficient of each of the model's columns."""
        return dict(self._model.coefficients())

    def predict(self, X: Any, *, drop_missing: bool = False) -> _data.Floats:
        """Return a prediction for each row of an array or a data frame.

        With `drop_missing`, a row that lacks a value that the model needs gets NaN.
        """
        table = _data.as_table(X)
        if len(table.shape) != 2:
            raise ValueError(f"X must be a 2d array, but its shape is {table.shape}")
        names = list(getattr(table, "columns", ()))
        if not names or not all(isinstance(name, str) for name in names):
            names = [f"x{place + 1}" for place in range(table.shape[1])]
        places = self._model.inputs_among(names)
        return self._predict(table, [names[place] for place in places], places, drop_missing)

    def _predict(
        self, table: Any, names: Sequence[str], places: Sequence[int], drop_missing: bool
    ) -> _data.Floats:
        return self._model.predict(_data.columns(table, names, places), bool(drop_missing))

    def __repr__(self) -> str:
        return f"<Model: intercept {self.intercept!r}, coefficients {self.coefficients!r}>"

    def __reduce__(self) -> tuple[type["Model"], tuple[str]]:
        return type(self), (self.to_json(),)
