package io.muster.runtime.run;

import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.membership.MembershipMessage;
import io.muster.runtime.membership.RosterMessage;
import io.muster.runtime.recovery.ConsensusMessage;
import io.muster.runtime.status.StatusMessage;
import io.muster.runtime.transport.Header;
import io.muster.runtime.transport.Inbox;
import io.muster.runtime.transport.Sink;
import java.util.List;

/**
 * Takes the messages that are for no open communicator: control messages for the JVM itself, which
 * it routes, and messages for a communicator that has ended, which it counts and drops.
 */
final class JvmInbox implements Inbox {
  private final Engine engine;

  JvmInbox(Engine engine) {
    this.engine = engine;
  }

  @Override
  public Sink open(int from, Header header, boolean whole) {
    if (header.endpoint == 0 && header.kind.isControl()) {
      return engine
          .controlCodec()
          .sinkOf(header, () -> "JVM " + engine.jvm(), message -> route(from, message));
    }
    Run run = engine.runs().withEndpoint(header.endpoint);
    if (run != null) {
      run.counts.countReceived(from, header);
    }
    return Sink.DISCARD;
  }

  /** A rank opens its end of a call's world when the first message for it comes. */
  @Override
  public Inbox resolve(long endpoint) {
    Run run = endpoint == 0 ? null : engine.runs().withEndpoint(endpoint);
    for (RankRun rankRun : run == null ? List.<RankRun>of() : run.rankRuns()) {
      if (rankRun.opensWorldFor(endpoint)) {
        return rankRun.driver().lockedGet(rankRun::world).mailbox();
      }
    }
    return this;
  }

  private void route(int from, ControlMessage message) {
    if (message instanceof RunMessage ofRun) {
      engine.runs().onMessage(from, ofRun);
    } else if (message instanceof ConsensusMessage opening) {
      engine.runs().onMessage(from, opening);
    } else if (message instanceof RosterMessage ofRoster) {
      engine.admissions().onMessage(from, ofRoster);
    } else if (message instanceof RunAgreementMessage opening) {
      engine.runs().onMessage(from, opening);
    } else if (message instanceof StatusMessage status) {
      engine.statusQueries().onMessage(from, status);
    } else if (message instanceof MembershipMessage membership) {
      engine.host().onMessage(from, membership);
    }
  }
}
