package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.data.Headroom;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The user events that one member has created and not closed. It answers the other members, who
 * trigger those events or watch them. It also watches other members' events for the copies on this
 * rank.
 *
 * <p>A member that triggers an event waits for a reply. While the creator holds too many bytes of
 * values that nobody has asked for, it delays those replies, which slows the senders.
 */
public final class UserEvents implements Protocol {
  private final Port port;
  private final Requests requests;
  private final KeptValues kept;
  private final Map<Long, Entry> open = new LinkedHashMap<>();

  /** The pending requests for other members' events. All copies of an event share one request. */
  private final Map<KeptValues.Name, Promise<?>> watched = new HashMap<>();

  private final long limitBytes;

  /** The size of each value that another member sent, until it is known to have been asked for. */
  private final Map<Promise<?>, Long> unread = new HashMap<>();

  private final Map<Promise<?>, Watcher> waitingSenders = new LinkedHashMap<>();
  private long unreadBytes;
  private boolean returned;

  private record Watcher(int rank, int request) {}

  private record Entry(Promise<?> promise, List<Watcher> watchers) {}

  public UserEvents(Port port, Requests requests, KeptValues kept) {
    this.kept = kept;
    this.port = port;
    this.requests = requests;
    this.limitBytes =
        Math.min(port.scope().settings().number(Setting.EVENT_BYTES), Headroom.HEAP_BYTES / 4);
  }

  /** Returns the number by which any member names the event. */
  public long create(Promise<?> promise) {
    port.checkRoom(open.size(), "user events (close those that are done)");
    long event = kept.newKey();
    open.put(event, new Entry(promise, new ArrayList<>(0)));
    return event;
  }

  /** Settles a copy of a member's event when that event is done. */
  public void watch(int creator, long event, Promise<?> copy) {
    KeptValues.Name name = new KeptValues.Name(creator, event);
    Result value = kept.get(name);
    if (value != null) {
      copy.settle(Outcome.of(value));
      return;
    }
    Promise<?> answer = answerFor(name);
    Runnable unused = answer.then(port.scope(), () -> copy.settle(answer.settledOutcome().anew()));
  }

  private Promise<?> answerFor(KeptValues.Name name) {
    Entry own = name.owner() == port.rank() ? open.get(name.key()) : null;
    if (own != null) {
      markRead(own.promise());
      return own.promise();
    }
    Promise<?> underWay = watched.get(name);
    return underWay != null ? underWay : ask(name);
  }

  private Promise<?> ask(KeptValues.Name name) {
    Promise<?> answer = new Promise<>(port.scope(), () -> WaitReason.of("an event", List.of()));
    int request = requests.open(name.owner(), answer);
    port.sendControl(name.owner(), new TaskMessage.Watch(request, name.key()));
    watched.put(name, answer);
    Runnable unused =
        answer.then(
            port.scope(),
            () -> {
              // The entry is gone if the communicator has ended.
              if (watched.remove(name) != null && !answer.hasFailed()) {
                keep(name.owner(), name.key(), answer.settledOutcome().wire());
              }
            });
    return answer;
  }

  /**
   * Caches the value of another member's event, so that other copies on this rank need not fetch
   * it.
   */
  public void keep(int creator, long event, @Nullable Result value) {
    if (value != null && creator != port.rank() && !port.isFailed(creator)) {
      kept.keep(creator, event, value);
    }
  }

  /** Triggers an event. Returns null on success, and otherwise the reason for refusing. */
  public @Nullable String trigger(long event, Result result) {
    Entry entry = open.get(event);
    if (entry == null) {
      return closed();
    }
    if (!settle(entry, Outcome.of(result))) {
      return "this user event of rank %s was triggered before".formatted(port.rank());
    }
    return null;
  }

  public void close(long event) {
    Entry entry = open.get(event);
    if (entry != null) {
      open.remove(event);
      markRead(entry.promise());
      if (!entry.promise().isSettled()) {
        settle(entry, Outcome.refused(new IllegalStateException(closed())));
      }
    }
  }

  public void onTrigger(int source, TaskMessage.Trigger trigger) {
    Entry entry = open.get(trigger.event());
    boolean wanted = entry == null || !entry.watchers().isEmpty() || entry.promise().isObserved();
    Result result = trigger.result();
    String refusal = trigger(trigger.event(), result);
    if (refusal != null) {
      requests.reply(source, trigger.id(), Result.refused(refusal));
    } else if (entry == null || wanted || result.value() == null) {
      boolean lost = trigger.hadValue() && result.value() == null;
      requests.reply(source, trigger.id(), lost ? result : Result.NULL);
    } else {
      unread.put(entry.promise(), result.footprint());
      unreadBytes += result.footprint();
      waitingSenders.put(entry.promise(), new Watcher(source, trigger.id()));
      tick();
    }
  }

  /**
   * Releases the senders whose values this rank has since asked for. The rank asks without the lock
   * and tells nobody, so each tick has to look.
   */
  public void tick() {
    if (isFull() && !waitingSenders.isEmpty()) {
      unread.keySet().stream().filter(Promise::isObserved).toList().forEach(this::markRead);
    }
    releaseSenders();
  }

  /**
   * Stops delaying senders, because a program that has returned will never ask for their values.
   */
  public void onReturn() {
    returned = true;
    releaseSenders();
  }

  private void markRead(Promise<?> promise) {
    Long bytes = unread.remove(promise);
    if (bytes != null) {
      unreadBytes -= bytes;
      Watcher sender = waitingSenders.remove(promise);
      if (sender != null) {
        requests.reply(sender.rank(), sender.request(), Result.NULL);
      }
      releaseSenders();
    }
  }

  private boolean isFull() {
    return unreadBytes > limitBytes && unread.size() > 1 && !returned;
  }

  private void releaseSenders() {
    if (!isFull()) {
      for (Watcher sender : waitingSenders.values()) {
        requests.reply(sender.rank(), sender.request(), Result.NULL);
      }
      waitingSenders.clear();
    }
  }

  public void onWatch(int source, TaskMessage.Watch watch) {
    Entry entry = open.get(watch.event());
    if (entry == null) {
      requests.reply(source, watch.id(), Result.refused(closed()));
    } else if (entry.promise().isSettled()) {
      entry.promise().attend();
      markRead(entry.promise());
      requests.reply(
          source, watch.id(), Objects.requireNonNull(entry.promise().settledOutcome().wire()));
    } else {
      entry.promise().attend();
      entry.watchers().add(new Watcher(source, watch.id()));
    }
  }

  private boolean settle(Entry entry, Outcome outcome) {
    Result result = Objects.requireNonNull(outcome.wire());
    entry.watchers().forEach(watcher -> requests.reply(watcher.rank(), watcher.request(), result));
    entry.watchers().clear();
    return entry.promise().settle(outcome);
  }

  private String closed() {
    return "rank %s has closed this user event".formatted(port.rank());
  }

  @Override
  public void onDeath(int rank) {}

  @Override
  public void onEnd(RuntimeException cause) {
    unread.clear();
    waitingSenders.clear();
    watched.clear();
    List<Entry> ended = List.copyOf(open.values());
    open.clear();
    ended.forEach(entry -> entry.promise().refuse(cause));
  }
}
