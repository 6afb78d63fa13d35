package io.muster.runtime.facade;

import io.muster.Program;
import io.muster.Task;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.run.RankRun;
import io.muster.runtime.run.UserCode;
import io.muster.runtime.status.Tracer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Crosses from the runtime into users' code: their programs, their tasks and their objects. */
public final class UserCodeRunner implements UserCode {
  private final ObjectCodec codec;
  private final Consumer<RankRun> crash;

  /** {@code crash} ends a rank as {@code Rank.crash} promises. */
  public UserCodeRunner(ObjectCodec codec, Consumer<RankRun> crash) {
    this.codec = codec;
    this.crash = crash;
  }

  /**
   * Runs the program of a run, or the function of a call, on one rank. Returns the encoded result.
   */
  public Result runProgram(RankRun rankRun) throws Exception {
    Tracer tracer = rankRun.engine().tracer();
    tracer.onUserCode(rankRun.id(), true);
    try {
      return runProgramOrCall(rankRun);
    } finally {
      tracer.onUserCode(rankRun.id(), false);
    }
  }

  private Result runProgramOrCall(RankRun rankRun) throws Exception {
    RankFacade rank = new RankFacade(rankRun, crash);
    Program program = rankRun.run().program();
    if (program != null) {
      program.run(rank);
      return Result.NULL;
    }
    Pieces encoded = Objects.requireNonNull(rankRun.run().task()).valueOrThrow(codec);
    Task<?> task = (Task<?>) decode(rankRun, Objects.requireNonNull(encoded));
    return Result.encode(rankRun, Objects.requireNonNull(task).call(rank));
  }

  @Override
  public Result runTask(Endpoint endpoint, Pieces encoded, List<Result> captured) {
    RankRun rankRun = RankRun.of(endpoint);
    Tracer tracer = rankRun.engine().tracer();
    long start = tracer.now();
    tracer.onUserCode(rankRun.id(), true);
    try {
      // A task runs again only if this rank dies, so nothing else here will read these bytes.
      Task<?> task =
          (Task<?>)
              decode(encoded.forSoleReader(), new CommunicatorHandles(rankRun, null, captured));
      return Result.encode(
          rankRun, Objects.requireNonNull(task).call(new RankFacade(endpoint, crash)));
    } catch (Throwable thrown) {
      return Result.failed(Failure.thrownBy("a task on rank " + endpoint.rank(), thrown, codec));
    } finally {
      tracer.onUserCode(rankRun.id(), false);
      tracer.stretch(rankRun.id(), "task", start);
    }
  }

  /** Adds the events that the task captures to {@code captured}. */
  Pieces encodeTask(RankRun rankRun, Task<?> task, List<Promise<?>> captured) {
    return encode(task, new CommunicatorHandles(rankRun, captured, List.of()));
  }

  @Override
  public Pieces encode(RankRun rankRun, @Nullable Object value) {
    return encode(value, new CommunicatorHandles(rankRun, null, List.of()));
  }

  @Override
  public @Nullable Object decode(RankRun rankRun, Pieces bytes) {
    return decode(bytes, new CommunicatorHandles(rankRun, null, List.of()));
  }

  @Override
  public ObjectCodec codec() {
    return codec;
  }

  private Pieces encode(@Nullable Object value, CommunicatorHandles handles) {
    return Values.encode(codec, value, handles, handles::holder);
  }

  private @Nullable Object decode(Pieces bytes, CommunicatorHandles handles) {
    return Values.decode(codec, bytes, handles, handles::holder);
  }
}
