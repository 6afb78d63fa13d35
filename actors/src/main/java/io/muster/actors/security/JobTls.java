package io.muster.actors.security;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.NamedParameterSpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Mutual TLS for Artery, which has no authentication and decodes before its own handshake, and for
 * the connections that {@code muster.encrypt} covers. Every JVM derives the same Ed25519 key and
 * certificate from the job's secret, and trusts only that certificate. The work is done on the
 * first connection, off the ranks' way.
 */
public final class JobTls implements SSLEngineProvider {
  private static final String ALGORITHM = "Ed25519";
  private static final int SEQUENCE = 0x30;

  private final Secret secret;
  private @Nullable SSLContext context;

  public JobTls(Secret secret) {
    this.secret = secret;
  }

  @Override
  public SSLEngine createServerSSLEngine(String host, int port) {
    SSLEngine engine = engine(false);
    TlsDeadline.watch(engine);
    return engine;
  }

  @Override
  public SSLEngine createClientSSLEngine(String host, int port) {
    return engine(true);
  }

  @Override
  public Option<Throwable> verifyClientSession(String host, SSLSession session) {
    return Option.empty();
  }

  @Override
  public Option<Throwable> verifyServerSession(String host, SSLSession session) {
    return Option.empty();
  }

  public SSLEngine engine(boolean client) {
    SSLEngine engine = context().createSSLEngine();
    engine.setUseClientMode(client);
    engine.setSSLParameters(parameters());
    return engine;
  }

  /** Runs the TLS handshake over a connected socket, within that socket's timeout. */
  public SSLSocket encrypt(Socket plain, boolean client) throws IOException {
    SSLSocket socket =
        (SSLSocket) context().getSocketFactory().createSocket(plain, null, plain.getPort(), true);
    socket.setUseClientMode(client);
    socket.setSSLParameters(parameters());
    socket.startHandshake();
    return socket;
  }

  private static SSLParameters parameters() {
    SSLParameters parameters = new SSLParameters();
    parameters.setProtocols(new String[] {"TLSv1.3"});
    parameters.setNeedClientAuth(true);
    return parameters;
  }

  private synchronized SSLContext context() {
    if (context == null) {
      try {
        context = createContext();
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("this JDK cannot do TLS 1.3 with Ed25519", e);
      }
    }
    return context;
  }

  private SSLContext createContext() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM);
    generator.initialize(NamedParameterSpec.ED25519, new Seed(secret.sign("tls key")));
    KeyPair keys = generator.generateKeyPair();
    Identity identity = new Identity(keys.getPrivate(), certify(keys));
    SSLContext created = SSLContext.getInstance("TLSv1.3");
    created.init(new KeyManager[] {identity}, new TrustManager[] {identity}, null);
    return created;
  }

  /** The JDK has no public way to make a certificate, so this writes the least one in DER. */
  private static X509Certificate certify(KeyPair keys) throws GeneralSecurityException {
    byte[] algorithm = der(SEQUENCE, der(0x06, new byte[] {0x2b, 0x65, 0x70}));
    byte[] commonName =
        der(SEQUENCE, der(0x06, new byte[] {0x55, 0x04, 0x03}), der(0x0c, ascii("muster")));
    byte[] name = der(SEQUENCE, der(0x31, commonName));
    byte[] validity =
        der(SEQUENCE, der(0x17, ascii("700101000000Z")), der(0x18, ascii("99991231235959Z")));
    byte[] body =
        der(
            SEQUENCE,
            der(0x02, new byte[] {1}),
            algorithm,
            name,
            validity,
            name,
            keys.getPublic().getEncoded());
    Signature signer = Signature.getInstance(ALGORITHM);
    signer.initSign(keys.getPrivate());
    signer.update(body);
    byte[] certificate = der(SEQUENCE, body, algorithm, der(0x03, new byte[] {0}, signer.sign()));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(certificate));
  }

  /** For contents under 256 bytes, which all of the certificate's are. */
  private static byte[] der(int tag, byte[]... parts) {
    ByteArrayOutputStream contents = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      contents.writeBytes(part);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (contents.size() >= 0x80) {
      out.write(0x81);
    }
    out.write(contents.size());
    out.writeBytes(contents.toByteArray());
    return out.toByteArray();
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }

  /** An Ed25519 private key is 32 random bytes, so this "randomness" is the key. */
  private static final class Seed extends SecureRandom {
    private static final long serialVersionUID = 1L;

    private final byte[] key;

    Seed(byte[] key) {
      this.key = key;
    }

    @Override
    public void nextBytes(byte[] bytes) {
      System.arraycopy(key, 0, bytes, 0, bytes.length);
    }
  }

  private static final class Identity extends X509ExtendedKeyManager implements X509TrustManager {
    private static final String ALIAS = "muster";

    private final PrivateKey key;
    private final X509Certificate certificate;

    Identity(PrivateKey key, X509Certificate certificate) {
      this.key = key;
      this.certificate = certificate;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      if (chain.length != 1 || !chain[0].equals(certificate)) {
        throw new CertificateException("the peer does not share this job's secret");
      }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      checkClientTrusted(chain, type);
    }

    /** None, so that an outsider is told nothing. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }

    @Override
    public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
      return ALIAS;
    }

    @Override
    public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
      return ALIAS;
    }

    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return ALIAS;
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return ALIAS;
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return new String[] {ALIAS};
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return new String[] {ALIAS};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return new X509Certificate[] {certificate};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return key;
    }
  }
}
