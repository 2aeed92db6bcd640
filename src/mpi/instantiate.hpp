#pragma once

#include <complex>

/// Instantiates a class template for the four scalars.
#define TRIGON_INSTANTIATE_CLASS(Class)      \
  template class Class<float>;               \
  template class Class<double>;              \
  template class Class<std::complex<float>>; \
  template class Class<std::complex<double>>
