"""Where our points lie among MediaPipe Face Mesh's."""

import numpy as np

# Face Mesh's numbers for our points, and for the same points of a mirrored face.
# fmt: off
MESH_POINTS = np.array([33, 160, 158, 133, 153, 144, 263, 387, 385, 362, 380, 373, 78, 81, 13, 311, 308, 402, 14, 178,
                        70, 107, 336, 300, 98, 327, 61, 291, 17, 152, 1])
MIRRORED = np.array([*range(6, 12), *range(6), 16, 15, 14, 13, 12, 19, 18, 17,
                     23, 22, 21, 20, 25, 24, 27, 26, 28, 29, 30])
# fmt: on
