package io.muster.runtime.barrier;

import io.muster.runtime.barrier.BarrierMessage.Adjust;
import io.muster.runtime.barrier.BarrierMessage.Arrive;
import io.muster.runtime.barrier.BarrierMessage.Broken;
import io.muster.runtime.barrier.BarrierMessage.Close;
import io.muster.runtime.barrier.BarrierMessage.Died;
import io.muster.runtime.barrier.BarrierMessage.Release;
import io.muster.runtime.barrier.BarrierMessage.ToMembers;
import io.muster.runtime.barrier.BarrierMessage.ToOwner;
import io.muster.runtime.barrier.BarrierMessage.Trigger;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Result;
import io.muster.runtime.settings.Setting;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The owner's state of one barrier: counts arrivals, completes generations in order, and keeps
 * results until all members have released them. It takes one message at a time, and returns the
 * messages to send as {@link Effect}s. It runs the user's reducer, so the barrier's actor calls it
 * without the runtime's lock.
 */
public final class BarrierState {
  /** A long run of results leaves in several messages, so that members can start on the first. */
  private static final int BATCH_BYTES = 256 << 10;

  /**
   * Arrivals this close to the oldest open generation are not running ahead, whatever their size.
   */
  static final int NEAR_GENERATIONS = 2;

  private final int barrier;
  private final int arrivals;
  private final long limitBytes;
  private final Function<List<Result>, Result> fold;
  private final Map<Long, Generation> open = new HashMap<>();
  private final ArrayDeque<Result> kept = new ArrayDeque<>();
  private final long[] released;
  private final long[] lastArrival;
  private final BitSet gone = new BitSet();
  private final List<Effect> effects = new ArrayList<>();
  private long next;
  private long keptBytes;
  private long aheadBytes;
  private @Nullable Broken broken;

  /** What the owner must do. */
  public sealed interface Effect {
    record Spread(ToMembers message) implements Effect {}

    record Tell(int rank, ToMembers message) implements Effect {}

    record Reply(int rank, int request, Result result) implements Effect {}
  }

  private record Arrival(int rank, long call, Result value) {
    static final Comparator<Arrival> FOLD_ORDER =
        Comparator.comparingInt(Arrival::rank).thenComparingLong(Arrival::call);
  }

  private static final class Generation {
    final List<Arrival> arrived = new ArrayList<>(2);
    long needed;
    long aheadBytes;
  }

  /** {@code fold} turns one generation's values, in order, into its result, and does not throw. */
  public BarrierState(
      int barrier,
      int members,
      int arrivals,
      long limitBytes,
      Function<List<Result>, Result> fold) {
    this.barrier = barrier;
    this.arrivals = arrivals;
    this.limitBytes = limitBytes;
    this.fold = fold;
    this.released = new long[members];
    this.lastArrival = new long[members];
    Arrays.fill(released, -1);
    Arrays.fill(lastArrival, -1);
  }

  public List<Effect> on(int rank, ToOwner message) {
    if (message instanceof Arrive arrive) {
      release(rank, arrive.released());
      onArrive(rank, arrive);
    } else if (message instanceof Adjust adjust) {
      onAdjust(rank, adjust);
    } else if (message instanceof Release release) {
      release(rank, release.generation());
    } else if (message instanceof Close) {
      leave(rank);
    } else if (message instanceof Died died) {
      onDeath(rank, died.failure());
    }
    List<Effect> result = List.copyOf(effects);
    effects.clear();
    return result;
  }

  private void onArrive(int rank, Arrive arrive) {
    if (broken != null) {
      return;
    }
    long number = arrive.generation();
    Generation generation = number < next ? null : generation(number);
    if (generation == null || generation.arrived.size() >= generation.needed) {
      breakWith(
          Failure.Type.MISMATCH,
          "rank %s made a surplus arrival at generation %s of a barrier, which had all it needs"
              .formatted(rank, number));
      return;
    }
    lastArrival[rank] = Math.max(lastArrival[rank], number);
    generation.arrived.add(new Arrival(rank, arrive.call(), arrive.value()));
    if (number - next >= NEAR_GENERATIONS) {
      generation.aheadBytes += arrive.value().footprint();
      aheadBytes += arrive.value().footprint();
    }
    complete();
  }

  private void onAdjust(int rank, Adjust adjust) {
    long number = adjust.generation();
    Result answer = Result.NULL;
    if (broken != null) {
      answer = Result.failed(broken.failure());
    } else if (number < next) {
      answer = Result.refused("generation %s of the barrier is complete".formatted(number));
    } else {
      Generation generation = generation(number);
      long needed = generation.needed + adjust.delta();
      if (needed < generation.arrived.size()) {
        answer =
            Result.refused(
                "generation %s of the barrier has %s arrivals, so it cannot need %s"
                    .formatted(number, generation.arrived.size(), needed));
      } else {
        generation.needed = needed;
      }
    }
    effects.add(new Effect.Reply(rank, adjust.request(), answer));
    complete();
  }

  private Generation generation(long number) {
    Generation generation = open.get(number);
    if (generation == null) {
      generation = new Generation();
      generation.needed = arrivals;
      open.put(number, generation);
    }
    return generation;
  }

  private void complete() {
    long first = next;
    List<Result> results = new ArrayList<>(1);
    for (Generation g; (g = open.get(next)) != null && g.arrived.size() == g.needed; next++) {
      open.remove(next);
      aheadBytes -= g.aheadBytes;
      g.arrived.sort(Arrival.FOLD_ORDER);
      Result result = resultOf(g.arrived);
      results.add(result);
      kept.add(result);
      keptBytes += result.footprint();
    }
    batches(first, results).forEach(trigger -> effects.add(new Effect.Spread(trigger)));
    trim();
    if (keptBytes > limitBytes && kept.size() > 1) {
      int rank = slowest(released);
      overflow(
          "results", "rank %s has not released generation %s".formatted(rank, released[rank] + 1));
    } else if (aheadBytes > limitBytes) {
      overflow(
          "early arrivals",
          "generation %s is not complete, and rank %s lags".formatted(next, slowest(lastArrival)));
    }
  }

  private Result resultOf(List<Arrival> arrived) {
    List<Result> values = new ArrayList<>(arrived.size());
    for (Arrival arrival : arrived) {
      if (arrival.value().failure() != null) {
        return arrival.value();
      }
      values.add(arrival.value());
    }
    return fold.apply(values);
  }

  private List<Trigger> batches(long first, List<Result> results) {
    List<Trigger> triggers = new ArrayList<>(1);
    int from = 0;
    long bytes = 0;
    for (int i = 0; i < results.size(); i++) {
      bytes += results.get(i).footprint();
      if (bytes >= BATCH_BYTES || i == results.size() - 1) {
        triggers.add(new Trigger(barrier, first + from, results.subList(from, i + 1)));
        from = i + 1;
        bytes = 0;
      }
    }
    return triggers;
  }

  private void release(int rank, long generation) {
    boolean heldOldest = released[rank] < next - kept.size();
    released[rank] = Math.max(released[rank], generation);
    if (heldOldest) {
      trim();
    }
  }

  private void trim() {
    long releasedByAll = kept.isEmpty() ? -1 : released[slowest(released)];
    while (!kept.isEmpty() && next - kept.size() <= releasedByAll) {
      keptBytes -= kept.remove().footprint();
    }
  }

  private static int slowest(long[] progress) {
    int slowest = 0;
    for (int rank = 1; rank < progress.length; rank++) {
      slowest = progress[rank] < progress[slowest] ? rank : slowest;
    }
    return slowest;
  }

  private void overflow(String what, String why) {
    breakWith(
        Failure.Type.ILLEGAL_STATE,
        "a barrier holds over %s bytes of %s (%s): %s"
            .formatted(limitBytes, what, Setting.BARRIER_BYTES.key(), why));
  }

  private void breakWith(Failure.Type type, String message) {
    if (broken == null) {
      effects.add(new Effect.Spread(giveUp(Failure.of(type, message))));
    }
  }

  private Broken giveUp(Failure failure) {
    if (broken == null) {
      broken = new Broken(barrier, next, failure);
      open.clear();
      aheadBytes = 0;
    }
    return broken;
  }

  private void onDeath(int dead, Failure failure) {
    Broken last = giveUp(failure);
    List<Result> results = new ArrayList<>(kept);
    long oldest = next - results.size();
    for (int rank = 0; rank < released.length; rank++) {
      if (rank != dead) {
        int skip = (int) Math.max(0, Math.min(released[rank], next - 1) + 1 - oldest);
        for (Trigger trigger : batches(oldest + skip, results.subList(skip, results.size()))) {
          effects.add(new Effect.Tell(rank, trigger));
        }
        effects.add(new Effect.Tell(rank, last));
      }
    }
    leave(dead);
  }

  private void leave(int rank) {
    release(rank, Long.MAX_VALUE);
    if (!gone.get(rank)) {
      gone.set(rank);
      if (gone.cardinality() == released.length) {
        effects.add(new Effect.Spread(new BarrierMessage.Retire(barrier)));
      }
    }
  }
}
