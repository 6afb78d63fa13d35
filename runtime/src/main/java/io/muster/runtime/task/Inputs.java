package io.muster.runtime.task;

import io.muster.runtime.control.Port;
import io.muster.runtime.event.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Finds the captured values of the tasks that come to one member. It looks in the task's message
 * and then among the {@link KeptValues}, and otherwise fetches the value from the origin. Tasks
 * that lack the same value share one request. The origin has charged each task for all its values,
 * which bounds what is fetched.
 */
final class Inputs {
  private final Port port;
  private final KeptValues kept;
  private final Map<KeptValues.Name, List<Consumer<Result>>> fetches = new LinkedHashMap<>();

  Inputs(Port port, KeptValues kept) {
    this.port = port;
    this.kept = kept;
  }

  /**
   * Keeps the values that came with a task. The origin assumes that this member has them, even if
   * the member declines the task.
   */
  void keep(int origin, TaskMessage.Submit submit) {
    long[] keys = submit.keys();
    for (int i = 0; keys != null && origin != port.rank() && i < keys.length; i++) {
      kept.keep(origin, keys[i], submit.captured().get(i));
    }
  }

  /**
   * Passes a task's values to {@code then}, now or once they have been fetched. A value that did
   * not fit the heap is passed as a failure. If the origin dies first, {@code then} is never
   * called.
   */
  void gather(int origin, TaskMessage.Submit submit, Consumer<List<Result>> then) {
    long[] keys = submit.keys();
    if (keys == null) {
      then.accept(submit.captured());
      return;
    }
    List<Result> values = new ArrayList<>(submit.captured());
    Map<Long, Result> firstByKey = new HashMap<>();
    int[] missing = {values.size()};
    for (int i = 0; i < keys.length; i++) {
      int index = i;
      Consumer<Result> onValue =
          value -> {
            values.set(index, value);
            if (--missing[0] == 0) {
              then.accept(values);
            }
          };
      Result brought = submit.captured().get(i);
      if (keys[i] != 0) {
        // If two captured events have the same value, the message carries it only for the first.
        brought = firstByKey.merge(keys[i], brought, (first, later) -> first);
      }
      if (keys[i] != 0 && brought.equals(Result.NULL)) {
        find(origin, new TaskMessage.Fetch(submit.id(), i, keys[i]), onValue);
      } else {
        onValue.accept(brought);
      }
    }
  }

  private void find(int origin, TaskMessage.Fetch fetch, Consumer<Result> onValue) {
    KeptValues.Name name = new KeptValues.Name(origin, fetch.key());
    Result value = kept.get(name);
    if (value != null) {
      onValue.accept(value);
      return;
    }
    kept.onMiss();
    List<Consumer<Result>> waiting = fetches.computeIfAbsent(name, first -> new ArrayList<>());
    waiting.add(onValue);
    if (waiting.size() == 1) {
      port.sendControl(origin, fetch);
    }
  }

  void onValue(int origin, TaskMessage.Value answer) {
    kept.keep(origin, answer.key(), answer.value());
    List<Consumer<Result>> waiting = fetches.remove(new KeptValues.Name(origin, answer.key()));
    if (waiting != null) {
      waiting.forEach(onValue -> onValue.accept(answer.value()));
    }
  }

  void onDeath(int origin) {
    fetches.keySet().removeIf(name -> name.owner() == origin);
  }

  void onEnd() {
    fetches.clear();
  }
}
