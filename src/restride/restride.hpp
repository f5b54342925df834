#pragma once

#include <restride/adaptors.hpp>
#include <restride/array.hpp>
#include <restride/batch.hpp>
#include <restride/deep_copy.hpp>
#include <restride/describe.hpp>
#include <restride/error.hpp>
#include <restride/mirror.hpp>
#include <restride/operations.hpp>
#include <restride/options.hpp>
#include <restride/plan.hpp>
#include <restride/planning.hpp>
#include <restride/taken.hpp>
#include <restride/version.hpp>
#include <restride/workspace.hpp>
