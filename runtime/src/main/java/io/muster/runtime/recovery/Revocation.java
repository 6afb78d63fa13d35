package io.muster.runtime.recovery;

import io.muster.MismatchException;
import io.muster.RevokedException;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.control.Port;
import org.jspecify.annotations.Nullable;

/**
 * Brings a revocation to every survivor. The member who revokes tells all. It may die halfway, so a
 * member that hears of the death of the one who told it tells all again.
 */
public final class Revocation {
  private final Port port;
  private @Nullable Revoke notice;
  private int toldBy;

  public record Revoke(String message, @Nullable String mismatch) implements ControlMessage {}

  public Revocation(Port port) {
    this.port = port;
  }

  /** {@code cause} is a {@link RevokedException} if the program asked for it. */
  public RevokedException revoke(RuntimeException cause) {
    boolean asked = cause instanceof RevokedException;
    String message =
        "rank "
            + port.rank()
            + " revoked the communicator"
            + (asked ? "" : ": " + cause.getMessage());
    notice = new Revoke(message, cause instanceof MismatchException ? cause.getMessage() : null);
    tellAll(notice);
    return new RevokedException(message, asked ? null : cause);
  }

  public RevokedException onRevoke(int source, Revoke revoke) {
    notice = revoke;
    toldBy = source;
    String mismatch = revoke.mismatch();
    return new RevokedException(
        revoke.message(), mismatch == null ? null : new MismatchException(mismatch));
  }

  public void onDeath(int rank) {
    if (notice != null && rank == toldBy) {
      tellAll(notice);
    }
  }

  public boolean isRevoked() {
    return notice != null;
  }

  private void tellAll(Revoke revoke) {
    toldBy = port.rank();
    for (int to = 0; to < port.size(); to++) {
      if (to != port.rank()) {
        port.sendControl(to, revoke);
      }
    }
  }
}
