package io.muster.runtime.control;

import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * The requests that one member has sent to others and that await a {@link Reply}, such as those for
 * a lock or for a user event. A request fails if the member that was asked dies, so none waits for
 * ever.
 */
public final class Requests implements Protocol {
  private final Port port;
  private Int2ObjectHashMap<Request> pending = new Int2ObjectHashMap<>();
  private int nextId;

  /** The answer to the request with this id. */
  public record Reply(int id, Result result) implements ControlMessage {
    @Override
    public boolean isBulky() {
      return true;
    }
  }

  private record Request(int rank, Promise<?> promise) {}

  public Requests(Port port) {
    this.port = port;
  }

  /**
   * Registers a request to {@code rank}, and returns its id. The reply with that id settles the
   * promise.
   */
  public int open(int rank, Promise<?> promise) {
    port.checkRoom(pending.size(), "tasks and requests");
    int id;
    do {
      id = nextId++;
    } while (pending.containsKey(id));
    if (port.isFailed(rank)) {
      promise.refuse(port.deathOf(rank));
    } else {
      pending.put(id, new Request(rank, promise));
    }
    return id;
  }

  public void reply(int to, int id, Result result) {
    port.sendControl(to, new Reply(id, result));
  }

  public void onReply(Reply reply) {
    settle(reply.id(), Outcome.of(reply.result()));
  }

  /** Ends a request here; a reply that comes later is dropped. */
  public void settle(int id, Outcome outcome) {
    Request request = pending.remove(id);
    if (request != null) {
      request.promise().settle(outcome);
    }
  }

  public int size() {
    return pending.size();
  }

  @Override
  public void onDeath(int rank) {
    List<Integer> lost = new ArrayList<>();
    pending.forEach(
        (id, request) -> {
          if (request.rank() == rank) {
            lost.add(id);
          }
        });
    if (!lost.isEmpty()) {
      Outcome death = Outcome.failed(port.deathOf(rank));
      lost.forEach(id -> settle(id, death));
    }
  }

  @Override
  public void onEnd(RuntimeException cause) {
    Int2ObjectHashMap<Request> ended = pending;
    pending = new Int2ObjectHashMap<>();
    for (Request request : ended.values()) {
      request.promise().refuse(cause);
    }
  }
}
