package io.muster.runtime.checkpoint;

/**
 * Where in its loop a checkpoint was taken.
 *
 * @param step how many steps had been made
 * @param finished whether the state is the loop's result
 */
public record Position(long step, boolean finished) {
  public boolean isAfter(Position other) {
    return step > other.step || (step == other.step && finished && !other.finished);
  }
}
