package io.muster.runtime.resilient;

import io.muster.runtime.checkpoint.Position;

/** One rank's state, and where in its loop it stands. */
record Restored<S>(Position position, S state) {}
