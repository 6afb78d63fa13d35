package io.muster.actors.link;

import io.muster.actors.progress.ProgressThread;
import io.muster.runtime.link.Link;

/**
 * A shared-memory or TCP link. It has a {@link LinkSocket}, and survives the loss of a connection.
 */
interface DirectLink extends Link, ProgressThread.Sleeper {
  /** Returns where the peer must resume on a new socket. */
  long received();

  /** Goes on after a new connection, from the position that the peer has received. */
  void resume(long peerReceived);

  /** Frees the link's memory. No thread may be able to reach that memory any more. */
  void free();
}
