"""Calls of the batch procedure from Python. Runs inside GIMP."""

from batch.files import FolderTest
from harness import Gimp

# With these the filter leaves every pixel as it is.
UNCHANGED = {"luminance": 0, "color": 0, "sigma": 1}


def procedure():
    return Gimp.get_pdb().lookup_procedure("plug-in-stillgrain-batch")


class BatchTest(FolderTest):
    def call(self, inputs, output, arguments):
        config = procedure().create_config()
        config.set_property("inputs", [str(path) for path in inputs])
        config.set_property("output", str(output))
        for name, value in arguments.items():
            config.set_property(name.replace("_", "-"), value)
        image_count = len(Gimp.get_images())
        values = procedure().run(config)
        self.assertEqual(len(Gimp.get_images()), image_count)
        return [values.index(i) for i in range(values.length())]

    def batch(self, inputs, output, **arguments):
        """Expects success, and returns the return values by name."""
        status, *values = self.call(inputs, output, arguments)
        self.assertEqual(status, Gimp.PDBStatusType.SUCCESS, values)
        names = [value.name for value in procedure().get_return_values()]
        return dict(zip(names, values, strict=True))

    def failure(self, inputs, output, **arguments):
        """Expects an error, and returns its message."""
        status, message, *_ = self.call(inputs, output, arguments)
        self.assertEqual(status, Gimp.PDBStatusType.EXECUTION_ERROR, message)
        return message
