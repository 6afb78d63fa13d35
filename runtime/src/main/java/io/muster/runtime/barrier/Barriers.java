package io.muster.runtime.barrier;

import io.muster.runtime.barrier.BarrierMessage.Direct;
import io.muster.runtime.barrier.BarrierMessage.ToMembers;
import io.muster.runtime.barrier.BarrierMessage.ToOwner;
import io.muster.runtime.barrier.BarrierState.Effect;
import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.data.Headroom;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.settings.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One member's barriers on one communicator. Rank 0 <em>owns</em> every barrier. Each {@link
 * BarrierMember} sends its arrivals there, and this class queues them for the {@link BarrierOwner},
 * whose {@link BarrierState} folds them. The results go back down a tree of the members. Guarded by
 * the rank's lock.
 */
public final class Barriers implements Protocol {
  public static final int OWNER = 0;
  private static final int FAN_OUT = 4;

  private final Port port;
  private final Requests requests;
  private final Function<BarrierOwner.Spec, BarrierOwner> actors;
  private final Map<Integer, BarrierMember> members = new HashMap<>();
  private final Map<Integer, BarrierOwner> owners = new HashMap<>();
  private int nextId;
  private int unanswered;

  public Barriers(Port port, Requests requests, Function<BarrierOwner.Spec, BarrierOwner> actors) {
    this.port = port;
    this.requests = requests;
    this.actors = actors;
  }

  /**
   * Every member calls it in the same order, before the collective that lets any of them use it.
   */
  public BarrierMember create(int arrivals, Function<List<Result>, Result> fold) {
    port.checkRoom(members.size(), "barriers (close those that are done)");
    int id = nextId++;
    long limitBytes = port.scope().settings().number(Setting.BARRIER_BYTES);
    // This many members can have early arrivals at the owner at once, so they share the limit.
    int sharers = Math.max(1, Math.min(port.size(), arrivals - 1));
    long earlyLimitBytes = Math.min(limitBytes, Headroom.HEAP_BYTES / 4) / sharers;
    BarrierMember barrierMember = new BarrierMember(port, id, earlyLimitBytes, this::toOwner);
    members.put(id, barrierMember);
    if (port.rank() == OWNER) {
      BarrierState barrierState = new BarrierState(id, port.size(), arrivals, limitBytes, fold);
      owners.put(
          id,
          actors.apply(
              new BarrierOwner.Spec(barrierState, port.scope(), barrierMember, this::apply)));
    }
    return barrierMember;
  }

  public @Nullable BarrierMember barrierMember(int id) {
    return members.get(id);
  }

  public void onMessage(int source, BarrierMessage message) {
    if (message instanceof ToOwner toOwner) {
      tell(source, toOwner);
    } else if (message instanceof ToMembers toMembers) {
      spread(toMembers);
    } else if (message instanceof Direct direct) {
      deliver(direct.message());
    }
  }

  private void toOwner(ToOwner message) {
    if (port.rank() == OWNER) {
      tell(OWNER, message);
    } else {
      port.sendControl(OWNER, message);
    }
  }

  private void tell(int source, ToOwner message) {
    BarrierOwner owner = owners.get(message.barrier());
    if (owner != null) {
      unanswered++;
      port.scope().beginWork();
      owner.tell(source, message);
    } else if (message instanceof BarrierMessage.Adjust adjust) {
      requests.reply(source, adjust.request(), Result.refused("the barrier is closed"));
    }
  }

  private void apply(List<Effect> effects) {
    for (Effect effect : effects) {
      if (effect instanceof Effect.Spread spread) {
        spread(spread.message());
      } else if (effect instanceof Effect.Tell tell) {
        port.sendControl(tell.rank(), new Direct(tell.message().barrier(), tell.message()));
      } else if (effect instanceof Effect.Reply reply) {
        requests.reply(reply.rank(), reply.request(), reply.result());
      }
    }
    unanswered--;
    port.scope().endWork();
  }

  private void spread(ToMembers message) {
    long first = (long) port.rank() * FAN_OUT + 1;
    for (long child = first; child < Math.min(first + FAN_OUT, port.size()); child++) {
      port.sendControl((int) child, message);
    }
    deliver(message);
  }

  private void deliver(ToMembers message) {
    BarrierMember barrierMember = members.get(message.barrier());
    if (barrierMember == null) {
      return;
    }
    if (message instanceof BarrierMessage.Trigger trigger) {
      barrierMember.onTrigger(trigger);
    } else if (message instanceof BarrierMessage.Broken broken) {
      barrierMember.onBroken(broken);
    } else {
      end(barrierMember, new IllegalStateException("every member has closed this barrier"));
    }
  }

  private void end(BarrierMember barrierMember, RuntimeException cause) {
    members.remove(barrierMember.id());
    barrierMember.end(cause);
    BarrierOwner owner = owners.remove(barrierMember.id());
    if (owner != null) {
      port.scope().driver().withJvm(owner::stop);
    }
  }

  /** Returns how many messages the owners' actors here have yet to take. */
  public int unanswered() {
    return unanswered;
  }

  public void onReturn() {
    List.copyOf(members.values()).forEach(BarrierMember::leave);
  }

  @Override
  public void onDeath(int rank) {
    if (members.isEmpty()) {
      return;
    }
    Failure failure = Failure.of(port.deathOf(rank));
    if (rank == OWNER) {
      members.values().forEach(barrierMember -> barrierMember.breakWith(failure));
    }
    List.copyOf(owners.keySet()).forEach(id -> tell(rank, new BarrierMessage.Died(id, failure)));
  }

  @Override
  public void onEnd(RuntimeException cause) {
    List.copyOf(members.values()).forEach(barrierMember -> end(barrierMember, cause));
  }
}
