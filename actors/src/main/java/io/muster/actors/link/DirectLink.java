package io.muster.actors.link;

import io.muster.actors.progress.ProgressThread;
import io.muster.runtime.link.Link;

/** A link that has a {@link LinkSocket}, and outlives its connections. */
interface DirectLink extends Link, ProgressThread.Sleeper {
  /** Returns where the peer must resume on a new socket. */
  long received();

  /** Goes on from what the peer has. */
  void resume(long peerReceived);

  /** Frees the link's memory, which no thread may be able to reach any more. */
  void free();
}
