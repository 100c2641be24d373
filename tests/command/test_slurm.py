"""The manual's array script, on a real Slurm."""

import json
import shutil
import unittest
from pathlib import Path

from batch.files import IS_FULL
from command.examples import ExampleTest, example_with

PATIENCE_SECONDS = 600


@unittest.skipUnless(IS_FULL, "only the full suite sets up Slurm")
@unittest.skipUnless(shutil.which("slurmctld"), "Slurm is set up only in a private root")
class Slurm(ExampleTest):
    def test_the_tasks_share_the_files(self):
        self.pictures = self.add_photos(24)
        (self.folder / "denoise.sbatch").write_text(example_with("#SBATCH").text)
        cluster = self.folder / "cluster"
        cluster.mkdir()
        submit = ["timeout", str(PATIENCE_SECONDS), "sbatch", "--wait", "denoise.sbatch"]
        with_slurm = Path(__file__).with_name("with-slurm")
        result = self.run_program([with_slurm, cluster, *submit], PATH=self.path)
        self.assertEqual(result.returncode, 0, result.stderr)

        self.assert_all_denoised()
        reports = [json.loads(path.read_text()) for path in sorted(self.folder.glob("report-*"))]
        counts = [report["denoised"] for report in reports]
        print(f"# the tasks denoised {counts}")
        self.assertEqual((len(counts), sum(counts)), (4, len(self.pictures)))
        self.assertLess(max(counts), len(self.pictures))
