package io.muster.runtime.barrier;

import io.muster.runtime.barrier.BarrierSignal.Direct;
import io.muster.runtime.barrier.BarrierSignal.ToMembers;
import io.muster.runtime.barrier.BarrierSignal.ToOwner;
import io.muster.runtime.barrier.Ledger.Effect;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.signal.Port;
import io.muster.runtime.signal.Protocol;
import io.muster.runtime.signal.Requests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The barriers of one communicator: routes their signals, and fans results out by a tree. */
public final class Barriers implements Protocol {
  public static final int OWNER = 0;
  private static final int FAN_OUT = 4;

  private final Port port;
  private final Requests requests;
  private final Function<Owner.Spec, Owner> actors;
  private final Map<Integer, Seat> seats = new HashMap<>();
  private final Map<Integer, Owner> owners = new HashMap<>();
  private int nextId;
  private int unanswered;

  public Barriers(Port port, Requests requests, Function<Owner.Spec, Owner> actors) {
    this.port = port;
    this.requests = requests;
    this.actors = actors;
  }

  /**
   * Every member calls it in the same order, before the collective that lets any of them use it.
   */
  public Seat create(int arrivals, Function<List<Result>, Result> fold) {
    port.checkRoom(seats.size(), "barriers (close those that are done)");
    int id = nextId++;
    Seat seat = new Seat(port, id, this::toOwner);
    seats.put(id, seat);
    if (port.rank() == OWNER) {
      long limitBytes = port.scope().settings().number(Setting.BARRIER_BYTES);
      Ledger ledger = new Ledger(id, port.size(), arrivals, limitBytes, fold);
      owners.put(id, actors.apply(new Owner.Spec(ledger, port.scope(), seat, this::apply)));
    }
    return seat;
  }

  public @Nullable Seat seat(int id) {
    return seats.get(id);
  }

  public void onSignal(int source, BarrierSignal signal) {
    if (signal instanceof ToOwner message) {
      tell(source, message);
    } else if (signal instanceof ToMembers message) {
      spread(message);
    } else if (signal instanceof Direct direct) {
      deliver(direct.message());
    }
  }

  private void toOwner(ToOwner message) {
    if (port.rank() == OWNER) {
      tell(OWNER, message);
    } else {
      port.signal(OWNER, message);
    }
  }

  private void tell(int source, ToOwner message) {
    Owner owner = owners.get(message.barrier());
    if (owner != null) {
      unanswered++;
      port.scope().beginWork();
      owner.tell(source, message);
    } else if (message instanceof BarrierSignal.Adjust adjust) {
      requests.reply(source, adjust.request(), Result.refused("the barrier is closed"));
    }
  }

  private void apply(List<Effect> effects) {
    for (Effect effect : effects) {
      if (effect instanceof Effect.Spread spread) {
        spread(spread.message());
      } else if (effect instanceof Effect.Tell tell) {
        port.signal(tell.rank(), new Direct(tell.message().barrier(), tell.message()));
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
      port.signal((int) child, message);
    }
    deliver(message);
  }

  private void deliver(ToMembers message) {
    Seat seat = seats.get(message.barrier());
    if (seat == null) {
      return;
    }
    if (message instanceof BarrierSignal.Trigger trigger) {
      seat.onTrigger(trigger);
    } else if (message instanceof BarrierSignal.Broken broken) {
      seat.onBroken(broken);
    } else {
      end(seat, new IllegalStateException("every member has closed this barrier"));
    }
  }

  private void end(Seat seat, RuntimeException cause) {
    seats.remove(seat.id());
    seat.end(cause);
    Owner owner = owners.remove(seat.id());
    if (owner != null) {
      owner.stop();
    }
  }

  /** Returns how many messages the owners' actors here have yet to take. */
  public int unanswered() {
    return unanswered;
  }

  public void onReturn() {
    List.copyOf(seats.values()).forEach(Seat::leave);
  }

  @Override
  public void onDeath(int rank) {
    if (seats.isEmpty()) {
      return;
    }
    Failure failure = Failure.of(port.deathOf(rank));
    if (rank == OWNER) {
      seats.values().forEach(seat -> seat.breakWith(failure));
    }
    List.copyOf(owners.keySet()).forEach(id -> tell(rank, new BarrierSignal.Died(id, failure)));
  }

  @Override
  public void onEnd(RuntimeException cause) {
    List.copyOf(seats.values()).forEach(seat -> end(seat, cause));
  }
}
