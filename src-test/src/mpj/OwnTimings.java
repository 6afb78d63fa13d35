import io.muster.Communicator;
import io.muster.Op;
import io.muster.Slice;
import io.muster.mpi.Bridge;

/** The calls of {@link Timings} on Muster's own API. */
public class OwnTimings extends Timings {
  private final Communicator world = Bridge.communicator(comm);

  @Override
  void send(double[] data) {
    world.send(Slice.of(data), other, 0);
  }

  @Override
  void receive(double[] data) {
    world.receive(Slice.of(data), other, 0);
  }

  @Override
  void sendObjects(Object[] data) {
    world.sendObject(data, other, 0);
  }

  @Override
  void receiveObjects(Object[] data) {
    System.arraycopy(world.receiveObject(Object[].class, other, 0).value(), 0, data, 0, data.length);
  }

  @Override
  void swap(double[] data, int from, int to, int count) {
    world.sendReceive(Slice.of(data, from, count), other, Slice.of(data, to, count), other, 0);
  }

  @Override
  void barrier() {
    world.barrier();
  }

  @Override
  void broadcast(double[] data, int root) {
    world.broadcast(Slice.of(data), root);
  }

  @Override
  void allReduce(double[] in, double[] out) {
    world.allReduce(Slice.of(in), Slice.of(out), Op.SUM);
  }

  @Override
  void allToAll(double[] in, double[] out) {
    world.allToAll(Slice.of(in), Slice.of(out));
  }
}
