package io.muster.runtime.run;

import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Result;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways into users' code. Never call one under the lock. */
public interface UserCode {
  ObjectCodec codec();

  Pieces encode(RankRun rankRun, @Nullable Object value);

  @Nullable Object decode(RankRun rankRun, Pieces bytes);

  /** Catches whatever the task throws. */
  Result runTask(Endpoint endpoint, Pieces task, List<Result> captured);
}
