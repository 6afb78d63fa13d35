package io.muster.runtime.termination;

import io.muster.runtime.codec.ExceptionData;
import io.muster.runtime.event.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the detector finds when nothing runs and nothing is in flight. */
public sealed interface RunVerdict {
  /**
   * The run is over.
   *
   * @param failure what went wrong first, or null if nothing did
   * @param cause if nothing was thrown, the exception that stands for the failure
   */
  record End(@Nullable String failure, @Nullable ExceptionData thrown, @Nullable Failure cause)
      implements RunVerdict {

    public static final End SUCCESS = new End(null, null, null);

    public static End failed(String why) {
      return new End(why, null, null);
    }
  }

  /** These waits can never end, and must throw. */
  record Deadlock(String report, List<JvmState.WaitId> waits) implements RunVerdict {}
}
