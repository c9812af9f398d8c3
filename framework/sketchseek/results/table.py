"""A table, apart from any format."""

from collections.abc import Iterator, Sequence

import attrs


@attrs.frozen
class Table:
    """Text cells. The first ``labels`` columns name a row, and the rest hold figures.

    ``notes`` are the sentences that a reader needs in order to understand the figures.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    notes: Sequence[str] = ()

    def merged_rows(self) -> Iterator[list[tuple[Score, int]]]:
        """Each cell with its number of columns, for formats that can join cells."""
        for row in self.rows:
            cells = [cell if isinstance(cell, Score) else Score(cell) for cell in row]
            spanning = [cell for cell in cells if cell.spans]
            single = [(cell, 1) for cell in cells if not cell.spans]
            yield [*single, (spanning[0], len(spanning))] if spanning else single


class Score(str):
    """The text of a measurement, with what a formatted table shows beyond it.

    Attributes
    ----------
    best : bool
        Whether no other pipeline is higher under the same settings.
    mark : str
        An arrow, where it is significantly above or below the baseline.
    spans : bool
        Whether it stands for all the columns of its row, since their axis does not apply.
    """

    best, mark, spans = False, "", False
