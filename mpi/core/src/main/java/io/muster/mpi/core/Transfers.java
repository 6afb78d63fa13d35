package io.muster.mpi.core;

import io.muster.Event;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Finds which of several requests are done. None of these methods completes a request: the caller
 * takes each receipt with {@link Transfer#await}, which then does not wait.
 */
public final class Transfers {
  private Transfers() {}

  /**
   * Returns the transfer of each of a dialect's requests. A null element counts as the null
   * request.
   */
  public static <R> Transfer[] of(R[] requests, Function<R, Transfer> transferOf) {
    Transfer[] transfers = new Transfer[requests.length];
    for (int index = 0; index < transfers.length; index++) {
      R request = requests[index];
      transfers[index] = request == null ? Transfer.NONE : transferOf.apply(request);
    }
    return transfers;
  }

  public static boolean anyActive(Transfer[] transfers) {
    return Arrays.stream(transfers).anyMatch(Transfer::isActive);
  }

  public static boolean allDone(Transfer[] transfers) {
    return Arrays.stream(transfers).allMatch(Transfer::isDone);
  }

  /** Returns the indexes of the active requests that are done. */
  public static int[] done(Transfer[] transfers) {
    return IntStream.range(0, transfers.length)
        .filter(index -> transfers[index].isActive() && transfers[index].isDone())
        .toArray();
  }

  /** Returns the index of the first active request that is done, or -1. */
  public static int firstDone(Transfer[] transfers) {
    for (int index = 0; index < transfers.length; index++) {
      if (transfers[index].isActive() && transfers[index].isDone()) {
        return index;
      }
    }
    return -1;
  }

  /** Waits until an active request is done and returns its index, or -1 if none is active. */
  public static int awaitAny(Transfer[] transfers) {
    int index = firstDone(transfers);
    if (index >= 0) {
      return index;
    }
    List<Event<?>> events = new ArrayList<>();
    for (Transfer transfer : transfers) {
      Event<?> event = transfer.event();
      if (event != null) {
        events.add(event);
      }
    }
    if (!events.isEmpty()) {
      Event.any(events).await();
    }
    return firstDone(transfers);
  }
}
