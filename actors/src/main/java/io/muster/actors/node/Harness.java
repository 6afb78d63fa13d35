package io.muster.actors.node;

import io.muster.actors.link.Network;
import io.muster.actors.progress.ProgressEngine;
import io.muster.runtime.group.Death;
import io.muster.runtime.run.RankRun;

/**
 * What the test kit puts around a node that shares its JVM with the job's other nodes. Such a node
 * opens no port and has no cluster member: its network carries the frames, and reports silence.
 */
public interface Harness {
  /** Called once, while the transport starts. */
  Network openNetwork(ProgressEngine driver, Network.Listener listener);

  /**
   * Returns what a rank's code gets in place of a handle, or what runs in place of a {@link
   * io.muster.actors.rank.Programs.Body}. May be called under the lock.
   */
  Object expose(RankRun rankRun, Object handle);

  /** A rank is told of a death. Called under the lock. */
  void onNotice(RankRun rankRun, Death death);

  void onLayerStopped(String layer);
}
