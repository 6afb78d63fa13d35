package io.muster.runtime.transport;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The channels that have a link to another JVM. A channel on which something has moved lately is
 * <em>active</em>. A waiting thread polls mostly the active channels, so idle links cost it little.
 */
final class PollSet {
  /** A channel on which nothing moves throughout this many polls is no longer active. */
  static final int POLLS_PER_PERIOD = 1024;

  private final List<Channel> active = new ArrayList<>();
  private Channel[] all = new Channel[0];
  private int turn;
  private int polls;

  void add(Channel channel) {
    all = Arrays.copyOf(all, all.length + 1);
    all[all.length - 1] = channel;
  }

  /**
   * Removes a channel. An active channel stays in the active list for a while, which is harmless
   * because the channel has no link any more.
   */
  void remove(Channel channel) {
    all = Arrays.stream(all).filter(other -> other != channel).toArray(Channel[]::new);
  }

  boolean pollAll() {
    boolean moved = false;
    for (Channel channel : all) {
      moved |= poll(channel);
    }
    return moved;
  }

  /**
   * Polls the active channels, and the same number of idle channels in turn. So a message on an
   * idle channel waits for at most twice the work of {@link #pollAll}.
   */
  boolean pollActive() {
    boolean moved = false;
    for (int i = 0; i < active.size(); i++) {
      moved |= poll(active.get(i));
    }
    for (int turns = Math.max(1, active.size()); turns > 0 && all.length > 0; turns--) {
      turn = turn + 1 < all.length ? turn + 1 : 0;
      moved |= !all[turn].active && poll(all[turn]);
    }
    if (++polls % POLLS_PER_PERIOD == 0) {
      endPeriod();
    }
    return moved;
  }

  private boolean poll(Channel channel) {
    if (!channel.poll()) {
      return false;
    }
    channel.movedLately = true;
    if (!channel.active) {
      channel.active = true;
      active.add(channel);
    }
    return true;
  }

  private void endPeriod() {
    for (int i = active.size() - 1; i >= 0; i--) {
      Channel channel = active.get(i);
      channel.active = channel.movedLately;
      channel.movedLately = false;
      if (!channel.active) {
        active.remove(i);
      }
    }
  }
}
