package io.muster.mpi.core;

import io.muster.Event;
import io.muster.mpi.core.Transfer.Started;
import java.util.List;
import java.util.Objects;

/** Makes one operation of several. */
public final class Joined {
  private Joined() {}

  /** The result is done when all parts are, and cannot be cancelled. */
  public static Started of(List<Started> parts) {
    List<? extends Event<?>> events =
        parts.stream().map(Started::event).filter(Objects::nonNull).toList();
    return new Started(
        events.isEmpty() ? null : Event.all(events),
        () -> {
          parts.forEach(part -> part.await());
          return Receipt.EMPTY;
        },
        () -> false,
        parts.stream().anyMatch(Started::needsWait));
  }
}
