// Appended to the file that defines cin and cout, so that it is linked exactly when they are.

extern int stream_users __asm__("_ZNSt8ios_base4Init11_S_refcountE");

// Starts the standard streams ahead of every run, by direct calls alone. The object is forgotten
// instead of destroyed, since its destructor would flush through virtual calls.
extern "C" void __fuelrun_prepare_streams() {
  char room[sizeof(ios_base::Init)];
  new (room) ios_base::Init;
  stream_users--;
}
