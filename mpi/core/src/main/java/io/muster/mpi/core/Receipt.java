package io.muster.mpi.core;

import io.muster.Communicator;

/**
 * What MPI calls a status.
 *
 * @param source a rank, or {@link Communicator#ANY_SOURCE} or {@link Communicator#NO_RANK}
 * @param tag a tag, or {@link Communicator#ANY_TAG}
 * @param length the message's length in elements
 * @param basic the type of those elements
 */
public record Receipt(int source, int tag, long length, Basic basic, boolean cancelled) {
  /** The receipt of a send, of a collective, or of a request that is not active. */
  public static final Receipt EMPTY = without(Communicator.ANY_SOURCE, false);

  public static final Receipt CANCELLED = without(Communicator.ANY_SOURCE, true);
  public static final Receipt FROM_NO_RANK = without(Communicator.NO_RANK, false);

  private static Receipt without(int source, boolean cancelled) {
    return new Receipt(source, Communicator.ANY_TAG, 0, Basic.BYTE, cancelled);
  }

  /** Returns the message's size. An object counts as one byte, as it does in a datatype. */
  public long bytes() {
    return length * basic.bytes();
  }

  /** Returns how many items the message holds, or -1 if it is not made of whole items. */
  public long count(TypeMap type) {
    if (type.size() == 0) {
      return 0;
    }
    return canBe(type) && bytes() % type.size() == 0 ? bytes() / type.size() : -1;
  }

  /** Returns how many basic elements the message holds, or -1 if it is not made of whole ones. */
  public long elements(TypeMap type) {
    return canBe(type) ? type.elementsIn(bytes()) : -1;
  }

  /** Primitives can be counted as other primitives, but not as objects, nor objects as them. */
  private boolean canBe(TypeMap type) {
    return length == 0 || (basic == Basic.OBJECT) == (type.wire() == Basic.OBJECT);
  }
}
