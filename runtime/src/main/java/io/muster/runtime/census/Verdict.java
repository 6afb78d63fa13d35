package io.muster.runtime.census;

import io.muster.runtime.codec.Fault;
import io.muster.runtime.communicator.Place;
import io.muster.runtime.event.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a census finds when nothing runs and nothing is in flight. */
public sealed interface Verdict {
  /**
   * The run is over.
   *
   * @param failure what went wrong first, or null if nothing did
   * @param culprit the rank that threw {@code thrown}
   * @param cause if nothing was thrown, the exception that stands for the failure
   */
  record End(
      @Nullable String failure,
      @Nullable Place culprit,
      @Nullable Fault thrown,
      @Nullable Failure cause)
      implements Verdict {

    static final End SUCCESS = new End(null, null, null, null);

    public static End failed(String why) {
      return new End(why, null, null, null);
    }
  }

  /** These waits can never end, and must throw. */
  record Deadlock(String report, List<Tally.WaitId> waits) implements Verdict {}
}
