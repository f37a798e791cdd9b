"""The judge that needs no training: it reads the lines of the envelope spectra."""

from brinell.diagnosis.lines.judge import judge_lines
from brinell.diagnosis.lines.judgement import LineJudgement

__all__ = ["LineJudgement", "judge_lines"]
