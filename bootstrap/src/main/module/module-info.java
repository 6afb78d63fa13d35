/**
 * Muster, for a modular application. Pekko, Kryo and Muster's other two jars are automatic modules,
 * which cannot say what they need, so this one says it for them.
 */
open module io.muster.bootstrap {
  requires transitive com.esotericsoftware.kryo;
  requires transitive io.muster;
  requires info.picocli;
  requires io.muster.actors;
  requires java.compiler;
  requires java.logging;
  requires java.management;
  requires jdk.unsupported;
  requires org.objectweb.asm;
  requires org.slf4j;

  exports io.muster.bootstrap;
  exports io.muster.bootstrap.rendezvous to
      io.muster.testkit;
}
