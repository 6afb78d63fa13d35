package io.muster.runtime.facade;

import io.muster.UserEvent;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.event.Failure;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.task.TaskMessage;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A {@link UserEvent} in a user's hands. It is either the original at its creator, or a copy that
 * came inside a task or a message. A copy asks the creator for the outcome when somebody first
 * waits for it.
 */
final class UserEventFacade<T> extends Promise<T> implements UserEvent<T> {
  private final Endpoint endpoint;
  private final int creator;
  private final AtomicBoolean watching;
  private long serial;

  private UserEventFacade(Endpoint endpoint, int creator, boolean original) {
    super(endpoint.scope(), () -> WaitReason.of("a user event of rank " + creator, List.of()));
    this.endpoint = endpoint;
    this.creator = creator;
    this.watching = new AtomicBoolean(original);
  }

  /** Call it under the lock. */
  static <T> UserEventFacade<T> create(Endpoint endpoint) {
    UserEventFacade<T> event = new UserEventFacade<>(endpoint, endpoint.rank(), true);
    event.serial = endpoint.protocols.serving().userEvents.create(event);
    return event;
  }

  static UserEventFacade<?> copyOf(Endpoint endpoint, CommunicatorHandles.EventName name) {
    UserEventFacade<?> event = new UserEventFacade<>(endpoint, name.creator(), false);
    event.serial = name.serial();
    // If nobody awaits a failure, the original reports it, so a copy must not.
    event.attend();
    return event;
  }

  CommunicatorHandles.EventName name() {
    return new CommunicatorHandles.EventName(endpoint.name(), creator, serial);
  }

  @Override
  protected void watch() {
    if (!watching.getAndSet(true)) {
      endpoint.scope().driver().post(this::askCreator);
    }
  }

  private void askCreator() {
    try {
      RuntimeException refusal = endpoint.refusal();
      if (refusal != null) {
        throw refusal;
      }
      endpoint.protocols.serving().userEvents.watch(creator, serial, this);
    } catch (RuntimeException refused) {
      refuse(refused);
    }
  }

  @Override
  public void trigger(T value) {
    Result encoded = Result.encodeOrFail(endpoint.scope(), value);
    complete(encoded);
    if (encoded.failure() != null) {
      attend();
      throw encoded.failure().toException(endpoint.scope().codec());
    }
  }

  @Override
  public void fail(Throwable cause) {
    String who = "rank " + endpoint.rank() + ", failing a user event,";
    complete(
        Result.failed(
            Failure.thrownBy(who, Facade.required(cause, "cause"), endpoint.scope().codec())));
  }

  private WaitReason triggerWait(boolean hasValue) {
    String until =
        ", until rank %s takes the value (%s)".formatted(creator, Setting.EVENT_BYTES.key());
    return WaitReason.of("trigger" + (hasValue ? until : ""), endpoint.ids(List.of(creator)));
  }

  private void complete(Result result) {
    Facade call = new Facade(endpoint, "user event") {};
    boolean hasValue = result.value() != null;
    Promise<Void> answer = new Promise<>(endpoint.scope(), () -> triggerWait(hasValue));
    call.locked(
        () -> {
          call.check();
          if (creator != endpoint.rank()) {
            endpoint.sendControl(
                creator,
                new TaskMessage.Trigger(
                    endpoint.protocols.serving().requests.open(creator, answer),
                    serial,
                    hasValue,
                    result));
            return;
          }
          String refusal = endpoint.protocols.serving().userEvents.trigger(serial, result);
          if (refusal != null) {
            throw new IllegalStateException(refusal);
          }
        });
    if (creator != endpoint.rank()) {
      call.await(answer, "trigger");
      if (result.isLarge()) {
        call.locked(() -> endpoint.protocols.serving().userEvents.keep(creator, serial, result));
      }
    }
    // A copy settles itself instead of asking the creator, which may have closed the event by now.
    settle(Outcome.of(result));
  }

  @Override
  public void close() {
    if (creator == endpoint.rank()) {
      endpoint.scope().driver().locked(() -> endpoint.protocols.serving().userEvents.close(serial));
    }
  }
}
