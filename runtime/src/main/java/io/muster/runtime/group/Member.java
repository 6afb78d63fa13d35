package io.muster.runtime.group;

/**
 * One entry of a communicator's group.
 *
 * @param id what {@code Rank.id} gives, which a replacement inherits
 * @param endpoint names its end of this communicator within its JVM
 */
public record Member(int id, Incarnation incarnation, long endpoint) {
  /** An endpoint's id is its run's number in its JVM, then a serial within the run. */
  public static final long FIRST_ENDPOINT = 1L << 32 | 1;

  public Member withEndpoint(long other) {
    return new Member(id, incarnation, other);
  }

  public int jvm() {
    return incarnation.jvm();
  }
}
