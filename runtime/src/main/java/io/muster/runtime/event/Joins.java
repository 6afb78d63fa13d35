package io.muster.runtime.event;

import io.muster.Event;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** {@code Event.all} and {@code Event.any}. The inputs may come from different jobs. */
public final class Joins {
  private Joins() {}

  public static Promise<Void> all(Collection<? extends Event<?>> events) {
    List<Promise<?>> inputs = promises(events);
    Derived<Void> all = Derived.from(inputs);
    AtomicInteger pending = new AtomicInteger(inputs.size() + 1);
    Promise.Listener listener =
        outcome -> pending.decrementAndGet() == 0 && all.set(firstFailure(inputs)) ? all : null;
    int settled = 1;
    for (Promise<?> input : inputs) {
      input.demand();
      settled += input.listen(listener) ? 0 : 1;
    }
    if (pending.addAndGet(-settled) == 0) {
      all.settle(firstFailure(inputs));
    }
    return all;
  }

  public static Promise<Integer> any(List<? extends Event<?>> events) {
    List<Promise<?>> inputs = promises(events);
    if (inputs.isEmpty()) {
      throw new IllegalArgumentException("any() of no events would never be done");
    }
    Derived<Integer> any = Derived.from(inputs);
    List<Promise.Listener> listeners = new ArrayList<>();
    for (int i = 0; i < inputs.size() && !any.isSettled(); i++) {
      int index = i;
      Promise.Listener listener = outcome -> any.set(Outcome.value(index)) ? any : null;
      listeners.add(listener);
      inputs.get(i).watch();
      if (!inputs.get(i).listen(listener)) {
        any.settle(Outcome.value(index));
      }
    }
    // A loop around any() would otherwise pile listeners onto the inputs that stay pending.
    Promise.Listener cleaner =
        outcome -> {
          for (int i = 0; i < listeners.size(); i++) {
            inputs.get(i).forget(listeners.get(i));
          }
          return null;
        };
    if (!any.listen(cleaner)) {
      cleaner.onSettled(any.settledOutcome());
    }
    return any;
  }

  private static List<Promise<?>> promises(Collection<? extends Event<?>> events) {
    List<Promise<?>> promises = new ArrayList<>(events.size());
    for (Event<?> event : events) {
      promises.add(Promise.of(event));
    }
    return promises;
  }

  private static Outcome firstFailure(List<Promise<?>> inputs) {
    for (Promise<?> input : inputs) {
      if (input.hasFailed()) {
        return input.settledOutcome();
      }
    }
    return Outcome.DONE;
  }
}
