package io.muster.runtime.run;

import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways into users' code. Never call one under the lock. */
public interface UserCode {
  ObjectCodec codec();

  byte[] encode(RankRun rankRun, @Nullable Object value);

  @Nullable Object decode(RankRun rankRun, byte[] bytes);

  /** Catches whatever the task throws. */
  Result runTask(Endpoint endpoint, byte[] task, List<Result> captured);
}
