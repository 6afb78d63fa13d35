package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.control.Protocol;
import io.muster.runtime.control.Requests;
import io.muster.runtime.control.Tokens;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The user events that one member has created and not closed. */
public final class UserEvents implements Protocol {
  private final Port port;
  private final Requests requests;
  private final Tokens<Entry> open = new Tokens<>();

  private record Watcher(int rank, int request) {}

  private record Entry(Promise<?> promise, List<Watcher> watchers) {}

  public UserEvents(Port port, Requests requests) {
    this.port = port;
    this.requests = requests;
  }

  /** Returns the number by which any member names the event. */
  public int create(Promise<?> promise) {
    port.checkRoom(open.size(), "user events (close those that are done)");
    return open.add(new Entry(promise, new ArrayList<>(0)));
  }

  /** Returns why the event cannot be triggered, or null once it is. */
  public @Nullable String trigger(int event, Result result) {
    Entry entry = open.get(event);
    if (entry == null) {
      return closed();
    }
    if (!settle(entry, result)) {
      return "this user event of rank %d was triggered before".formatted(port.rank());
    }
    return null;
  }

  public void close(int event) {
    Entry entry = open.get(event);
    if (entry != null) {
      open.remove(event);
      if (!entry.promise().isSettled()) {
        settle(entry, Result.refused(closed()));
      }
    }
  }

  public void onTrigger(int source, TaskMessage.Trigger trigger) {
    String refusal = trigger(trigger.event(), trigger.result());
    requests.reply(source, trigger.id(), refusal == null ? Result.NULL : Result.refused(refusal));
  }

  public void onWatch(int source, TaskMessage.Watch watch) {
    Entry entry = open.get(watch.event());
    if (entry == null) {
      requests.reply(source, watch.id(), Result.refused(closed()));
    } else if (entry.promise().isSettled()) {
      requests.reply(
          source, watch.id(), Objects.requireNonNull(entry.promise().settledOutcome().wire()));
    } else {
      entry.watchers().add(new Watcher(source, watch.id()));
    }
  }

  private boolean settle(Entry entry, Result result) {
    entry.watchers().forEach(watcher -> requests.reply(watcher.rank(), watcher.request(), result));
    entry.watchers().clear();
    return entry.promise().settle(Outcome.of(result));
  }

  private String closed() {
    return "rank %d has closed this user event".formatted(port.rank());
  }

  @Override
  public void onDeath(int rank) {}

  @Override
  public void onEnd(RuntimeException cause) {
    open.drain().forEach(entry -> entry.promise().refuse(cause));
  }
}
