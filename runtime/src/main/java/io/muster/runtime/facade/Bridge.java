package io.muster.runtime.facade;

import io.muster.Program;
import io.muster.Task;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.run.Participant;
import io.muster.runtime.run.UserCode;
import io.muster.runtime.status.Tracer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Crosses from the runtime into users' code: their programs, their tasks and their objects. */
public final class Bridge implements UserCode {
  private final ObjectCodec codec;
  private final Consumer<Participant> crash;

  /** {@code crash} ends a rank as {@code Rank.crash} promises. */
  public Bridge(ObjectCodec codec, Consumer<Participant> crash) {
    this.codec = codec;
    this.crash = crash;
  }

  /** Runs the program or the task of a run on one rank, and returns what it has to show. */
  public Result runProgram(Participant participant) throws Exception {
    RankFacade rank = new RankFacade(participant.world(), false, crash);
    Program program = participant.run().program();
    if (program != null) {
      program.run(rank);
      return Result.NULL;
    }
    Task<?> task = (Task<?>) decode(participant, Objects.requireNonNull(participant.run().task()));
    return Result.encode(participant, Objects.requireNonNull(task).call(rank));
  }

  @Override
  public Result runTask(Endpoint endpoint, byte[] encoded, List<Result> captured) {
    Participant participant = endpoint.scope();
    Tracer tracer = participant.engine().tracer();
    long start = tracer.now();
    try {
      Task<?> task = (Task<?>) codec.decode(encoded, new Travel(participant, null, captured));
      return Result.encode(
          participant, Objects.requireNonNull(task).call(new RankFacade(endpoint, true, crash)));
    } catch (Throwable thrown) {
      return Result.failed(Failure.thrownBy("a task on rank " + endpoint.rank(), thrown));
    } finally {
      tracer.span(participant.id(), "task", start);
    }
  }

  /** Adds the events that the task captures to {@code captured}. */
  byte[] encodeTask(Participant participant, Task<?> task, List<Promise<?>> captured) {
    return codec.encode(task, new Travel(participant, captured, List.of()));
  }

  @Override
  public byte[] encode(Participant participant, @Nullable Object value) {
    return codec.encode(value, new Travel(participant, null, List.of()));
  }

  @Override
  public @Nullable Object decode(Participant participant, byte[] bytes) {
    return codec.decode(bytes, new Travel(participant, null, List.of()));
  }

  @Override
  public ClassLoader classLoader() {
    return codec.classLoader();
  }
}
