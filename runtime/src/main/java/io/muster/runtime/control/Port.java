package io.muster.runtime.control;

import io.muster.RankFailedException;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.transport.Mailbox;
import java.util.List;

/**
 * What a protocol sees of its communicator: one member's view. Every protocol behind a port is
 * guarded by the runtime's lock, and has neither threads nor a clock.
 */
public interface Port {
  int rank();

  int size();

  Scope scope();

  Mailbox mailbox();

  void sendControl(int to, ControlMessage message);

  /**
   * Sends a control message. {@code onSent} runs once the link has the whole message, and never if
   * the message is dropped.
   */
  void sendControl(int to, ControlMessage message, Runnable onSent);

  default boolean isFailed(int rank) {
    return mailbox().isFailed(rank);
  }

  /** Returns what a call that needs this dead rank throws. */
  RankFailedException deathOf(int rank);

  /** Revokes the communicator; what is pending here fails with {@code cause}. */
  void revoke(RuntimeException cause);

  /** Translates ranks of this communicator to ids, for a {@link WaitReason}. */
  List<Integer> ids(List<Integer> ranks);

  /** Names a member for the user, by its id. */
  default String nameOf(int rank) {
    return "rank " + ids(List.of(rank)).get(0);
  }

  /** Throws if the number of pending operations of one kind has reached the limit. */
  default void checkRoom(int pending, String what) {
    if (pending >= scope().settings().number(Setting.MAX_PENDING)) {
      throw new IllegalStateException(
          "rank %s has %s %s pending; await some, or raise %s"
              .formatted(rank(), pending, what, Setting.MAX_PENDING.key()));
    }
  }
}
