"""Runs unittest modules with TAP as the output. Each subtest is a test point of its own."""

import traceback
import unittest


class TapResult(unittest.TestResult):
    def __init__(self, stream):
        super().__init__()
        self.stream = stream
        self.count = 0
        self.has_subtests = False

    def report(self, test, error=None, directive=""):
        self.count += 1
        verdict = "not ok" if error else "ok"
        print(f"{verdict} {self.count} - {test.id()}{directive}", file=self.stream, flush=True)
        if error:
            for line in "".join(traceback.format_exception(*error)).splitlines():
                print(f"# {line}", file=self.stream)

    def startTest(self, test):
        super().startTest(test)
        self.has_subtests = False

    def addSuccess(self, test):
        if not self.has_subtests:
            self.report(test)

    def addSubTest(self, test, subtest, err):
        self.has_subtests = True
        self.report(subtest, err)

    def addFailure(self, test, err):
        self.report(test, err)

    def addError(self, test, err):
        self.report(test, err)

    def addSkip(self, test, reason):
        self.report(test, directive=f" # SKIP {reason}")


def run(modules, stream):
    result = TapResult(stream)
    unittest.defaultTestLoader.loadTestsFromNames(modules).run(result)
    print(f"1..{result.count}", file=stream)
