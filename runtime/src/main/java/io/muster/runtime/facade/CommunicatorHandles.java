package io.muster.runtime.facade;

import io.muster.Communicator;
import io.muster.Exchange;
import io.muster.Grid;
import io.muster.Rank;
import io.muster.runtime.barrier.BarrierMember;
import io.muster.runtime.codec.Handle;
import io.muster.runtime.codec.Handles;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.group.Member;
import io.muster.runtime.run.RankRun;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Translates Muster's own objects, such as events and barriers, when they travel inside a user's
 * object. The codec calls {@link #export} to get a token for each, and {@link #resolve} to turn the
 * token back into an object at the receiver.
 *
 * @param captured collects the events that a task captures; null for anything but a task
 * @param values the values of those events, when a task is decoded
 */
record CommunicatorHandles(
    RankRun rankRun, @Nullable List<Promise<?>> captured, List<Result> values) implements Handles {

  record EventName(Member communicator, int creator, long serial) {}

  record BarrierName(Member communicator, int id) {}

  @Override
  public Object export(Handle handle) {
    if (handle instanceof UserEventFacade<?> event) {
      return event.name();
    }
    if (handle instanceof BarrierFacade<?> barrier) {
      return barrier.name();
    }
    if (handle instanceof Promise<?> promise && captured != null) {
      captured.add(promise);
      return captured.size() - 1;
    }
    throw new IllegalArgumentException(
        handle instanceof Promise
            ? "an Event can be captured by a task but not sent; send a UserEvent or its value"
            : handle instanceof Communicator || handle instanceof Rank
                ? "a Communicator or a Rank cannot travel; a task gets its own Rank as its argument"
                : handle instanceof Grid || handle instanceof Exchange
                    ? "a Grid or an Exchange cannot travel; each rank makes its own, and may keep it in Rank.local"
                    : "a Window cannot travel; send a Region, or keep the Window in Rank.local");
  }

  @Override
  public Object resolve(Object token) {
    if (token instanceof Integer index) {
      return Promise.settled(rankRun, Outcome.of(values.get(index)));
    }
    return rankRun.driver().lockedGet(() -> lookUp(token));
  }

  private Object lookUp(Object token) {
    if (token instanceof EventName name) {
      return exposed(UserEventFacade.copyOf(endpoint(name.communicator(), "user event"), name));
    }
    BarrierName name = (BarrierName) token;
    Endpoint endpoint = endpoint(name.communicator(), "barrier");
    endpoint.check();
    BarrierMember barrierMember = endpoint.protocols.serving().barriers.barrierMember(name.id());
    if (barrierMember == null) {
      throw new IllegalStateException("every member has closed this barrier");
    }
    return exposed(new BarrierFacade<>(endpoint, barrierMember, false));
  }

  String holder() {
    return "rank " + rankRun.id();
  }

  private Object exposed(Handle handle) {
    return rankRun.engine().host().expose(rankRun, handle);
  }

  private Endpoint endpoint(Member communicator, String what) {
    Endpoint endpoint = rankRun.communicators().named(communicator);
    if (endpoint == null) {
      throw new IllegalStateException(
          "rank %s got a %s of a communicator that has ended, or of which it is no member"
              .formatted(rankRun.id(), what));
    }
    return endpoint;
  }
}
