"""What tests share: a driver for the shop, local fakes and throwaway servers."""
