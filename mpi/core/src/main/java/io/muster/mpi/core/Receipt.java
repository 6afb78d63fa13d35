package io.muster.mpi.core;

import io.muster.Communicator;
import org.jspecify.annotations.Nullable;

/**
 * What MPI calls a status.
 *
 * @param source a rank, or {@link Communicator#ANY_SOURCE} or {@link Communicator#NO_RANK}
 * @param tag a tag, or {@link Communicator#ANY_TAG}
 * @param length the message's length in elements
 * @param basic the type of those elements; a probe cannot tell it, and leaves it null
 */
public record Receipt(int source, int tag, long length, @Nullable Basic basic, boolean cancelled) {
  /** The receipt of a send, of a collective, or of a request that is not active. */
  public static final Receipt EMPTY = without(Communicator.ANY_SOURCE, false);

  public static final Receipt CANCELLED = without(Communicator.ANY_SOURCE, true);
  public static final Receipt FROM_NO_RANK = without(Communicator.NO_RANK, false);

  private static Receipt without(int source, boolean cancelled) {
    return new Receipt(source, Communicator.ANY_TAG, 0, Basic.BYTE, cancelled);
  }

  /** Returns the message's size, taking it to be of that type unless its own is known. */
  public long bytes(TypeMap type) {
    return length * (basic != null ? basic : type.wire()).bytes();
  }

  /** Returns how many items the message holds, or -1 if it ends inside one. */
  public long count(TypeMap type) {
    long bytes = bytes(type);
    return type.size() == 0 ? 0 : bytes % type.size() == 0 ? bytes / type.size() : -1;
  }

  /** Returns how many basic elements the message holds, or -1 if it ends inside one. */
  public long elements(TypeMap type) {
    return type.elementsIn(bytes(type));
  }
}
