package io.muster.runtime.checkpoint;

/**
 * The checkpoints of a folder that belong to one job, with all its restarts, by their serials.
 *
 * @param floor those up to this one belong to an earlier job
 * @param chosen those after this one and up to {@code last} are left behind, as the user has chosen
 *     to go back
 * @param last the highest serial in the folder when this start of the job took it
 */
public record JobRange(long floor, long chosen, long last) {
  boolean has(CheckpointName name) {
    return name.serial() > floor && !leavesBehind(name);
  }

  boolean leavesBehind(CheckpointName name) {
    return name.serial() > chosen && name.serial() <= last;
  }
}
