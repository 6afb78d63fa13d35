package io.muster.runtime.status;

/**
 * Hears what the ranks' threads do, for a profile. Each thread tells of itself, and a rank is named
 * by its id. Times are on the {@link Tracer}'s clock.
 */
public interface Activities {
  /** This thread begins (true) or ends (false) a program or a task of that rank. */
  void onUserCode(int rank, boolean begins);

  /** A call into Muster ends. */
  void onCall(int rank, long startNanos);

  /** This thread begins to wait, within a call. */
  void onWait(int rank);

  /** {@code wholeCall} says that no {@link #onCall} may follow, as in {@code Event.await}. */
  void onWaitEnd(int rank, boolean wholeCall);

  /** A stretch that the user has named ends. */
  void onStretch(int rank, String name, long startNanos);

  /** A rank has sent a message. Any thread may call this, under the sender's lock. */
  void onSent(int rank, int receiver, long bytes);
}
