package io.muster.test;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.muster.runtime.codec.Handles;
import io.muster.runtime.codec.ObjectCodec;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.Test;

class CapturedActorRefTest {
  private record Service(Object replyTo) {}

  @Test
  void anActorRefIsRefusedAtTheSenderWithItsPath() {
    ObjectCodec codec = new ObjectCodec(List.of(), getClass().getClassLoader(), 99);
    ActorSystem<String> system = ActorSystem.create(Behaviors.empty(), "captured");
    try {
      ActorRef<String> typed = system.systemActorOf(Behaviors.empty(), "target", Props.empty());
      for (Object ref : List.of(typed, Adapter.toClassic(typed), system)) {
        Service service = new Service(ref);
        Object task = (Supplier<Object> & Serializable) () -> service.replyTo();
        assertThatIllegalArgumentException()
            .isThrownBy(() -> codec.encode(task, Handles.NONE))
            .withMessageContaining("an ActorRef belongs to its ActorSystem")
            .withMessageEndingWith("[at lambda > captured Service.replyTo]");
      }
    } finally {
      system.terminate();
    }
  }
}
