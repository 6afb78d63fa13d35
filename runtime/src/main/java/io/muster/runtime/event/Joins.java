package io.muster.runtime.event;

import io.muster.Event;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code Event.all} and {@code Event.any}. The inputs may come from different jobs. */
public final class Joins {
  private Joins() {}

  public static Promise<Void> all(Collection<? extends Event<?>> events) {
    List<Promise<?>> inputs = promises(events);
    for (int i = 0; i < inputs.size(); i++) {
      inputs.get(i).demand();
    }
    All all = new All(inputs);
    Outcome outcome = all.advance();
    if (outcome != null) {
      all.settle(outcome);
    } else {
      all.detachBy(() -> all.detach(inputs));
    }
    return all;
  }

  /**
   * The event that {@code Event.all} returns. It listens to one input at a time, in order, so only
   * one thread at a time calls {@link #advance}.
   */
  private static final class All extends DerivedEvent<Void> implements Promise.Listener {
    private int next;
    private Outcome result = Outcome.DONE;

    All(List<Promise<?>> inputs) {
      super(inputs);
    }

    /**
     * Returns the outcome if every input has settled. Otherwise it listens to the next pending
     * input, and returns null.
     */
    @Nullable Outcome advance() {
      for (List<Promise<?>> inputs = inputs(); next < inputs.size(); next++) {
        Promise<?> input = inputs.get(next);
        if (!input.isSettled() && input.listen(this)) {
          // A cancellation just before would have missed the listener that was added above.
          if (isSettled()) {
            input.forget(this);
          }
          return null;
        } else if (input.hasFailed() && !result.hasFailed()) {
          result = input.settledOutcome();
        }
      }
      return result;
    }

    /**
     * Removes this listener from the inputs after a cancellation. It tries every input, because
     * another thread may be advancing {@link #next}.
     */
    void detach(List<Promise<?>> inputs) {
      for (int i = 0; hasFailed() && i < inputs.size(); i++) {
        inputs.get(i).forget(this);
      }
    }

    @Override
    public @Nullable Promise<?> onSettled(Outcome ofInput) {
      Outcome outcome = advance();
      return outcome != null && set(outcome) ? this : null;
    }
  }

  public static Promise<Integer> any(List<? extends Event<?>> events) {
    List<Promise<?>> inputs = promises(events);
    if (inputs.isEmpty()) {
      throw new IllegalArgumentException("any() of no events would never be done");
    }
    inputs.forEach(Promise::attend);
    DerivedEvent<Integer> any = new DerivedEvent<>(inputs);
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
    any.detachBy(
        () -> {
          for (int i = 0; i < listeners.size(); i++) {
            inputs.get(i).forget(listeners.get(i));
          }
        });
    return any;
  }

  private static List<Promise<?>> promises(Collection<? extends Event<?>> events) {
    List<Promise<?>> promises = new ArrayList<>(events.size());
    for (Event<?> event : events) {
      promises.add(Promise.of(event));
    }
    return promises;
  }
}
