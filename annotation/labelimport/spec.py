"""What a researcher says about a file of labels. Whatever is left out is found by its name."""

from annotation.studyfile import Cell, Name, Strict


class LabelsSpec(Strict):
    name: Name | None = None  # of the label set; by default the file's
    item: Cell | None = None
    rater: Cell | None = None
    seconds: Cell | None = None
    group: Cell | None = None  # one label set for each of its values

    # The file gives one outcome, in a `label` column (long) or in a column for each rater (wide).
    outcome: Cell | None = None
    label: Cell | None = None
    raters: list[Cell] = []

    # Or it answers an arm's questions.
    arm: Cell | None = None
    arms: dict[Cell, Cell] = {}  # by group
    questions: dict[Cell, Cell] = {}  # a column, or what its 0/1 columns' names start with

    maps: dict[Cell, dict[Cell, Cell]] = {}  # by question or outcome; "" is the one outcome
    missing: list[Cell] = []
    only_sampled: bool = False
    keep_names: bool = False
    encoding: Cell | None = None
    sheet: Cell | None = None

    @property
    def one_outcome(self) -> bool:
        return bool(self.outcome or self.label or self.raters)
