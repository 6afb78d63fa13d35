package io.muster.runtime.run;

/** Unwinds a program whose loop has stopped at a checkpoint. The rank counts as having returned. */
public final class StopAtCheckpoint extends Error {
  public StopAtCheckpoint() {
    super("the job has stopped at a checkpoint", null, false, false);
  }
}
