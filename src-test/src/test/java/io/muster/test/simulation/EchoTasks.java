package io.muster.test.simulation;

import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Result;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.UserCode;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The only user code: values are their own bytes, and a task answers with its name. */
record EchoTasks(InvariantChecker checker) implements UserCode {
  @Override
  public ObjectCodec codec() {
    return new ObjectCodec(List.of(), EchoTasks.class.getClassLoader(), 1);
  }

  @Override
  public Pieces encode(RankRun rankRun, @Nullable Object value) {
    return Pieces.of((byte[]) value);
  }

  @Override
  public Object decode(RankRun rankRun, Pieces bytes) {
    return bytes.toArray();
  }

  @Override
  public Result runTask(Endpoint endpoint, Pieces task, List<Result> captured) {
    if (FarmScenario.isFarmTask(task)) {
      return FarmScenario.run(checker, endpoint, task, captured);
    }
    checker.once("the task " + new String(task.toArray(), StandardCharsets.UTF_8));
    return Result.of(task);
  }
}
