package io.muster.runtime.communicator;

/**
 * One entry of a communicator's group.
 *
 * @param id what {@code Rank.id} gives, which a replacement inherits
 * @param endpoint names its end of this communicator within its JVM
 */
public record Member(int id, Place place, long endpoint) {
  public Member withEndpoint(long other) {
    return new Member(id, place, other);
  }

  public int jvm() {
    return place.jvm();
  }
}
